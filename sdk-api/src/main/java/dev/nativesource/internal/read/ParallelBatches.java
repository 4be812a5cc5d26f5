package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spi.Batch;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Merges lanes of batches that threads of its own read ahead, by a bounded amount. */
final class ParallelBatches implements Batches {
  private static final int BATCHES_FOR_EACH_LANE = 2;
  private static final Logger LOG = LoggerFactory.getLogger(ParallelBatches.class);
  private static final Cleaner CLEANER = Cleaner.create();

  private final String source;
  private final Lanes lanes;
  private final Cleaner.Cleanable cleanable;
  private int running;

  /** What a lane reports: a batch, or its end, perhaps with a failure. */
  private record Event(@Nullable Batch batch, @Nullable Throwable failure) {}

  ParallelBatches(String source, int count, Supplier<Batches> lane, Cancellation stop) {
    this.source = source;
    running = count;
    lanes = new Lanes(source, count, lane, stop);
    cleanable = CLEANER.register(this, lanes::closeAbandoned);
    lanes.threads.forEach(Thread::start);
  }

  @Override
  public @Nullable Batch next() {
    while (running > 0) {
      Event event = take();
      if (event.batch() != null) {
        lanes.room.release();
        return event.batch();
      }
      running--;
      if (event.failure() instanceof Error error) {
        throw error;
      }
      if (event.failure() instanceof RuntimeException exception) {
        throw exception;
      }
    }
    return null;
  }

  private Event take() {
    try {
      return lanes.events.take();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw NativeSourceException.of(
          ErrorCode.CANCELLED, source, "scan", "the thread was interrupted", e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void close() {
    lanes.close();
    cleanable.clean();
  }

  /** The threads do not point back at the reader, so that the cleaner can stop them. */
  private static final class Lanes {
    final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    final Semaphore room;
    final List<Thread> threads = new ArrayList<>();
    private final Semaphore finished = new Semaphore(0);
    private final AtomicBoolean closed = new AtomicBoolean();
    private final String source;
    private final Cancellation stop;

    Lanes(String source, int count, Supplier<Batches> lane, Cancellation stop) {
      this.source = source;
      this.stop = stop;
      room = new Semaphore(count * BATCHES_FOR_EACH_LANE);
      for (int i = 0; i < count; i++) {
        var thread = new Thread(() -> run(lane), "nativesource-" + source + "-" + i);
        thread.setDaemon(true);
        threads.add(thread);
      }
    }

    private void run(Supplier<Batches> lane) {
      Throwable failure = null;
      try (Batches batches = lane.get()) {
        room.acquireUninterruptibly();
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          events.add(new Event(batch, null));
          room.acquireUninterruptibly();
        }
      } catch (RuntimeException | Error e) {
        failure = e;
      } finally {
        room.release();
        events.add(new Event(null, failure));
        finished.release();
      }
    }

    void closeAbandoned() {
      if (!closed.get()) {
        LOG.warn("A scan of {} was never closed. It is closed now that it is unreachable.", source);
        close();
      }
    }

    void close() {
      if (closed.getAndSet(true)) {
        return;
      }
      stop.cancel();
      room.release(threads.size());
      finished.acquireUninterruptibly(threads.size());
      for (Event event = events.poll(); event != null; event = events.poll()) {
        if (event.batch() != null) {
          event.batch().close();
        }
      }
    }
  }
}
