package dev.nativesource.worker.host;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Link;
import dev.nativesource.worker.link.Window;
import dev.nativesource.worker.process.Daemons;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The host's end of a link, which serves one handle after another. Not thread-safe.
 *
 * <p>It waits in a selector. That lets it watch for cancellation, and an interrupt would close a
 * channel that blocks.
 */
final class Line {
  private static final Logger LOG = LoggerFactory.getLogger(Line.class);
  private static final long TICK_MILLIS = 50;

  private final Worker worker;
  private final SocketChannel channel;
  private final Selector selector;
  private final SelectionKey key;
  private final Link link;
  private @Nullable Window window;
  private BooleanSupplier cancelled = () -> false;

  /** When the call in progress was first seen to be cancelled. */
  private @Nullable Long cancelledAt;

  private Errand errand = Errand.CALL;

  /** What an exchange is for, which decides what the end of the grace time does to it. */
  enum Errand {
    CALL,
    CLOSE,
    /** A commit or an abort, which may take as long as it needs. */
    SETTLE
  }

  /** A question with all of its answer. */
  interface Exchange<T extends @Nullable Object> {
    T run(Link link) throws IOException;
  }

  private Line(Worker worker, SocketChannel channel) throws IOException {
    this.worker = worker;
    this.channel = channel;
    selector = Selector.open();
    key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    link = Link.toWorker(channel, this::await);
  }

  static Line of(Worker worker, SocketChannel channel) {
    try {
      return new Line(worker, channel);
    } catch (IOException e) {
      close(channel);
      throw new Fault(ErrorCode.JVM_MISCONFIGURED, "cannot wait for its worker: " + e, e);
    }
  }

  /** Sets what, beside an interrupt, starts the grace time of a call. */
  void watch(BooleanSupplier cancelled) {
    this.cancelled = cancelled;
  }

  byte[] ask(Frame question) {
    return ask(Errand.CALL, question);
  }

  byte[] ask(Errand errand, Frame question) {
    return exchange(errand, open -> open.ask(question).expect(Frame.Kind.DONE).payload());
  }

  <T extends @Nullable Object> T exchange(Exchange<T> exchange) {
    return exchange(Errand.CALL, exchange);
  }

  private <T extends @Nullable Object> T exchange(Errand errand, Exchange<T> exchange) {
    if (worker.isLost()) {
      throw worker.loss(null);
    }
    this.errand = errand;
    cancelledAt = null;
    try {
      return exchange.run(link);
    } catch (IOException e) {
      throw worker.lose(e);
    } catch (RuntimeException | Error e) {
      if (!link.isSettled()) {
        worker.kill("a call to it broke off with " + e);
      }
      throw e;
    }
  }

  private void await(int operation) throws IOException {
    // The condition comes first, since it must see the interrupt to tell the library of it.
    boolean stop = isCancelled();
    boolean interrupted = Thread.interrupted();
    try {
      if ((stop || interrupted) && cancelledAt == null && errand != Errand.SETTLE) {
        cancelledAt = System.nanoTime();
      }
      key.interestOps(operation);
      if (selector.select(ready -> {}, TICK_MILLIS) > 0) {
        return;
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    // A process that the library started may hold the other end of the socket.
    if (worker.isLost()) {
      throw new EOFException("the worker is gone");
    }
    Duration grace = worker.graceTime();
    if (cancelledAt != null
        && Duration.ofNanos(System.nanoTime() - cancelledAt).compareTo(grace) > 0) {
      String seconds = BigDecimal.valueOf(grace.toMillis(), 3).stripTrailingZeros().toPlainString();
      if (errand == Errand.CLOSE) {
        worker.kill("a handle took more than " + seconds + " s to close");
        throw worker.loss(null);
      }
      worker.kill("a call went on for " + seconds + " s after its task was cancelled or closed");
      throw new Fault(
          ErrorCode.CANCELLED, "the task was cancelled, and " + worker.loss(null).reason());
    }
  }

  private boolean isCancelled() {
    try {
      return cancelled.getAsBoolean();
    } catch (RuntimeException e) {
      // The API asks too, and reports it where that breaks off no call.
      return false;
    }
  }

  /** Returns the memory for batches, which a line gets when it first needs it. */
  Window window() {
    if (window != null) {
      return window;
    }
    try {
      Path file = Files.createTempFile("nativesource-worker", null);
      try {
        Window fresh = mapUninterruptibly(file);
        try {
          ask(Frame.of(Frame.Kind.WINDOW, file.toAbsolutePath().toString()));
        } catch (RuntimeException | Error e) {
          close(fresh);
          throw e;
        }
        window = fresh;
        return fresh;
      } finally {
        Files.delete(file);
      }
    } catch (IOException | CompletionException e) {
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "cannot share memory with its worker through java.io.tmpdir: " + e.getMessage(),
          e);
    }
  }

  private static Window mapUninterruptibly(Path file) {
    return CompletableFuture.supplyAsync(
            () -> {
              try {
                return Window.map(file);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            },
            work -> Daemons.start("map", work))
        .join();
  }

  void close() {
    close(selector);
    close(channel);
    if (window != null) {
      close(window);
    }
  }

  private static void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      LOG.warn("Could not close a link to a worker", e);
    }
  }
}
