package dev.nativesource.io;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.nativesource.internal.concurrent.Work;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Shares things that are costly to open, among handles that know nothing of each other. An unused
 * one stays for a second, or for twice as long as it took to open. So opening it again and again
 * never takes most of a job's time.
 */
final class Lingering<V extends Closeable> {
  private final Map<Object, Slot> slots = new HashMap<>();

  /** The caller closes the lease. */
  Lease lease(Object key, Work<V> open) throws IOException {
    Slot slot;
    synchronized (slots) {
      slot = slots.computeIfAbsent(key, Slot::new);
      slot.users++;
    }
    try {
      return new Lease(slot, slot.get(open));
    } catch (IOException | RuntimeException | Error e) {
      slot.release();
      throw e;
    }
  }

  final class Lease implements Closeable {
    private final Slot slot;
    private final V value;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Lease(Slot slot, V value) {
      this.slot = slot;
      this.value = value;
    }

    V value() {
      return value;
    }

    @Override
    public void close() {
      if (!closed.getAndSet(true)) {
        slot.release();
      }
    }
  }

  private final class Slot {
    private final Object key;
    private int users;
    private long releases;
    private volatile @Nullable V value;
    private volatile long lingerNanos = SECONDS.toNanos(1);

    Slot(Object key) {
      this.key = key;
    }

    synchronized V get(Work<V> open) throws IOException {
      V opened = value;
      if (opened == null) {
        long start = System.nanoTime();
        opened = open.run();
        value = opened;
        lingerNanos = Math.max(SECONDS.toNanos(1), 2 * (System.nanoTime() - start));
      }
      return opened;
    }

    void release() {
      synchronized (slots) {
        long release = ++releases;
        if (--users == 0) {
          CompletableFuture.delayedExecutor(lingerNanos, NANOSECONDS)
              .execute(() -> expire(release));
        }
      }
    }

    private void expire(long release) {
      synchronized (slots) {
        if (users > 0 || releases != release) {
          return;
        }
        slots.remove(key);
      }
      V opened = value;
      try {
        if (opened != null) {
          opened.close();
        }
      } catch (IOException e) {
        LoggerFactory.getLogger(Lingering.class).warn("Could not close {}", key, e);
      }
    }
  }
}
