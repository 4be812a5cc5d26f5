package dev.nativesource.worker.host;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import dev.nativesource.worker.guest.Main;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.process.Daemons;
import dev.nativesource.worker.process.Exit;
import dev.nativesource.worker.process.WorkerJvm;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One library in one process, until that process is lost. Thread-safe. */
final class Worker implements Backend.Library {
  private static final int MAX_IDLE_LINES = 4 + 2 * Runtime.getRuntime().availableProcessors();

  private final WorkerJvm jvm;
  private final Duration graceTime;
  private final BlockingDeque<Line> idle = new LinkedBlockingDeque<>(MAX_IDLE_LINES);

  /** Why the host killed it, if it did. */
  private final AtomicReference<@Nullable String> verdict = new AtomicReference<>();

  private volatile boolean lost;
  private volatile long fileFunction;

  private Worker(WorkerJvm jvm, Duration graceTime) {
    this.jvm = jvm;
    this.graceTime = graceTime;
  }

  static Worker start(
      Isolation isolation, Path file, Backend.Host host, BooleanSupplier cancelled) {
    var worker =
        new Worker(
            WorkerJvm.start(isolation, Main.class.getName(), List.of()), isolation.graceTime());
    try {
      SocketChannel callbacks = worker.connect();
      Daemons.start("callbacks-" + worker.jvm.pid(), () -> worker.answer(callbacks, host));
      Line line = worker.take(cancelled);
      try {
        Frame load = Frame.of(Frame.Kind.LOAD, file.toString());
        worker.fileFunction =
            line.exchange(link -> link.ask(load).expect(Frame.Kind.DONE).number());
      } finally {
        worker.giveBack(line);
      }
      return worker;
    } catch (RuntimeException | Error e) {
      worker.kill("it could not load its library");
      throw e;
    }
  }

  @Override
  public Backend.Opened open(byte[] request) {
    return open(request, () -> false);
  }

  @Override
  public Backend.Opened open(byte[] request, BooleanSupplier cancelled) {
    Line line = take(cancelled);
    try {
      byte[] reply = line.ask(new Frame(Frame.Kind.OPEN, request));
      return new Backend.Opened(new RemoteHandle(this, line), reply);
    } catch (RuntimeException | Error e) {
      giveBack(line);
      throw e;
    }
  }

  @Override
  public long fileFunction() {
    return fileFunction;
  }

  @Override
  public boolean isLost() {
    return lost || !jvm.isAlive();
  }

  Duration graceTime() {
    return graceTime;
  }

  private Line take(BooleanSupplier cancelled) {
    Line line = idle.pollFirst();
    if (line == null) {
      line = Line.of(this, connect());
    }
    line.watch(cancelled);
    return line;
  }

  /** The line that was used last is used next, since its memory is still in the caches. */
  void giveBack(Line line) {
    line.watch(() -> false);
    if (!idle.offerFirst(line)) {
      line.close();
    }
    if (isLost()) {
      closeIdleLines();
    }
  }

  private void closeIdleLines() {
    for (Line line = idle.poll(); line != null; line = idle.poll()) {
      line.close();
    }
  }

  private SocketChannel connect() {
    try {
      return jvm.connect();
    } catch (IOException e) {
      kill(String.valueOf(e.getMessage()));
      throw loss(e);
    }
  }

  /** This is also how the end of an idle worker is noticed. */
  private void answer(SocketChannel channel, Backend.Host host) {
    try (channel) {
      Callbacks.answer(
          channel, host, () -> Daemons.start("files-" + jvm.pid(), () -> serveFiles(host)));
    } catch (IOException e) {
      noteFailure(e);
    } finally {
      lost = true;
      closeIdleLines();
      jvm.awaitExit();
      host.noteLoss();
    }
  }

  /** A library's thread waits for this link, so the worker cannot go on if it fails. */
  private void serveFiles(Backend.Host host) {
    try (SocketChannel channel = jvm.connect()) {
      FileLink.serve(channel, host);
    } catch (IOException e) {
      noteFailure(e);
    } catch (RuntimeException | Error e) {
      kill("its file request could not be answered: " + e);
    }
  }

  /** Returns the fault for a call whose link has failed, once the process is gone. */
  Fault lose(IOException failure) {
    noteFailure(failure);
    return loss(failure);
  }

  private void noteFailure(IOException failure) {
    lost = true;
    if (failure instanceof ProtocolException) {
      kill("its memory is damaged: it sent " + failure.getMessage());
    } else if (!jvm.endsSoon()) {
      kill("a link to it failed: " + failure.getMessage());
    }
  }

  void kill(String because) {
    if (jvm.isAlive()) {
      verdict.compareAndSet(null, because);
    }
    lost = true;
    jvm.close();
  }

  Fault loss(@Nullable Throwable cause) {
    Exit exit = jvm.awaitExit();
    // A worker that was crashing anyway has the better reason.
    String because = "SIGKILL".equals(exit.signal()) ? verdict.get() : null;
    return new Fault(
        ErrorCode.WORKER_LOST,
        "its worker process "
            + jvm.pid()
            + (because == null ? " " + exit.summary() : " was killed because " + because)
            + exit.lastOutput(),
        cause);
  }
}
