package dev.nativesource.internal.read;

import dev.nativesource.Cancellation;
import dev.nativesource.error.CancelledException;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.concurrent.Failures;
import dev.nativesource.spi.Batch;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges lanes of batches. Threads read all lanes but one ahead, by a bounded amount.
 *
 * <p>The caller reads the last lane whenever no batch is waiting. Were it to sleep instead, each
 * batch would cost two context switches, which made a scan on two cores a tenth slower.
 *
 * <p>While the caller reads, nobody takes batches, and the first batch of a partition can take as
 * long as a dozen others. So that the threads need not stop, batches may also wait in spare bytes.
 */
final class ParallelBatches implements Batches {
  private static final int BATCHES_FOR_EACH_LANE = 2;
  private static final long MAX_SPARE_BYTES = 16 << 20;

  /** The spare bytes leave a limited allocator nearly all of its room. */
  private static final int HEADROOM_FOR_EACH_SPARE_BYTE = 64;

  /** What a batch counts for at least, since it also takes memory that no allocator sees. */
  private static final long MIN_BATCH_BYTES = 256 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(ParallelBatches.class);
  private static final Cleaner CLEANER = Cleaner.create();

  private final String source;
  private final Batches own;
  private final Lanes lanes;
  private final Cleaner.Cleanable cleanable;
  private boolean ownEnded;
  private int running;

  /** Each lane is given a signal that stops it when another fails, or when this is closed. */
  ParallelBatches(
      String source,
      int count,
      Function<Cancellation, Batches> lane,
      Cancellation stop,
      BufferAllocator allocator) {
    this.source = source;
    running = count - 1;
    lanes = new Lanes(source, count, lane, Cancellation.when(stop::isCancelled));
    lanes.spareBytes.set(
        Math.min(MAX_SPARE_BYTES, allocator.getHeadroom() / HEADROOM_FOR_EACH_SPARE_BYTE));
    own = lane.apply(lanes.stop);
    cleanable = CLEANER.register(this, lanes::closeAbandoned);
    lanes.threads.forEach(Thread::start);
  }

  @Override
  public @Nullable Batch next() {
    try {
      return nextOfAnyLane();
    } catch (CancelledException e) {
      lanes.rethrowFailure();
      throw e;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  private @Nullable Batch nextOfAnyLane() {
    while (running > 0 || !ownEnded) {
      Event event = ownEnded ? take() : lanes.events.poll();
      if (event == null) {
        Batch batch = own.next();
        if (batch != null) {
          return batch;
        }
        ownEnded = true;
      } else if (event.batch() != null) {
        lanes.free(event);
        return event.batch();
      } else {
        running--;
        lanes.rethrowFailure();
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
    }
  }

  @Override
  public void close() {
    lanes.close();
    own.close();
    cleanable.clean();
  }

  /**
   * What a thread reports: a batch, or null for its end.
   *
   * @param spareBytes what the batch takes of those, or zero if it takes a permit of the room
   */
  private record Event(@Nullable Batch batch, long spareBytes) {}

  /** The threads do not point back at the reader, so that the cleaner can stop them. */
  private static final class Lanes {
    final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    final Semaphore room;
    final AtomicLong spareBytes = new AtomicLong();
    final List<Thread> threads = new ArrayList<>();
    final Cancellation stop;
    private final Semaphore finished = new Semaphore(0);
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
    private final String source;

    Lanes(String source, int count, Function<Cancellation, Batches> lane, Cancellation stop) {
      this.source = source;
      this.stop = stop;
      room = new Semaphore(count * BATCHES_FOR_EACH_LANE);
      for (int i = 1; i < count; i++) {
        var thread = new Thread(() -> run(lane), "nativesource-" + source + "-" + i);
        thread.setDaemon(true);
        threads.add(thread);
      }
    }

    private void run(Function<Cancellation, Batches> lane) {
      try (Batches batches = lane.apply(stop)) {
        room.acquireUninterruptibly();
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          add(batch);
        }
      } catch (RuntimeException | Error e) {
        firstFailure.compareAndSet(null, e);
        stop.cancel();
      } finally {
        room.release();
        events.add(new Event(null, 0));
        finished.release();
      }
    }

    /** Hands over a batch, and returns once there is room for another. */
    private void add(Batch batch) {
      long bytes = Math.max(batch.memory().size(), MIN_BATCH_BYTES);
      if (spareBytes.getAndUpdate(left -> left < bytes ? left : left - bytes) >= bytes) {
        events.add(new Event(batch, bytes));
      } else {
        events.add(new Event(batch, 0));
        room.acquireUninterruptibly();
      }
    }

    void free(Event taken) {
      if (taken.spareBytes() > 0) {
        spareBytes.addAndGet(taken.spareBytes());
      } else {
        room.release();
      }
    }

    void rethrowFailure() {
      Failures.rethrowUnchecked(firstFailure.get());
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
