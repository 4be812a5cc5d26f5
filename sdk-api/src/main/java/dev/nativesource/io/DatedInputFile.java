package dev.nativesource.io;

import dev.nativesource.internal.concurrent.CallPool;
import dev.nativesource.internal.concurrent.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/**
 * A file of a store that tells versions apart only by size and time, for use in a {@link FileIO}.
 * It fetches up to eight ranges at once, and asks the store for the file's status after each read.
 *
 * <p>Such times are whole seconds, so a file may be replaced without a trace until its second is
 * over. It is therefore not read until it is two seconds old, which allows for a clock that is one
 * second ahead of the store's.
 */
public final class DatedInputFile implements InputFile {
  private static final int RANGES_AT_ONCE = 8;
  private static final long SETTLING_MILLIS = 2000;

  private final FileIO store;
  private final FileStatus file;
  private final Fetcher fetcher;

  /** Reads whichever version the store has. */
  public interface Fetcher {
    /** Writes a range's bytes to its target, and leaves nothing open. Thread-safe. */
    void fetch(Range range) throws IOException;
  }

  private DatedInputFile(FileIO store, FileStatus file, Fetcher fetcher) {
    this.store = store;
    this.file = file;
    this.fetcher = fetcher;
  }

  /** Describes a file. It drops fractions of a second, which a store may give only in listings. */
  public static FileStatus status(String location, long size, Instant modified) {
    return FileStatus.ofFile(location, size, Long.toString(modified.getEpochSecond()));
  }

  /** Opens a file that the store has described with {@link #status}. */
  public static InputFile open(FileIO store, FileStatus file, Fetcher fetcher) throws IOException {
    if (!file.version().matches("-?\\d{1,15}")) {
      throw new IOException("it was listed through another kind of file system");
    }
    long age = System.currentTimeMillis() - Long.parseLong(file.version()) * 1000;
    if (age < SETTLING_MILLIS) {
      try {
        Thread.sleep(SETTLING_MILLIS - Math.max(age, 0));
      } catch (InterruptedException e) {
        throw interrupted();
      }
    }
    return new CheckedInput(new DatedInputFile(store, file, fetcher), store, file);
  }

  @Override
  public void read(List<Range> ranges) throws IOException {
    try {
      fetch(ranges);
    } catch (IOException e) {
      // Each store has its own ways to fail on a file that was replaced.
      if (!Thread.currentThread().isInterrupted() && isReplaced(e)) {
        IOException changed = CheckedInput.changed();
        changed.initCause(e);
        throw changed;
      }
      throw e;
    }
  }

  private boolean isReplaced(IOException failure) {
    try {
      return store.status(file.location()).filter(current -> !current.equals(file)).isPresent();
    } catch (IOException unknown) {
      failure.addSuppressed(unknown);
      return false;
    }
  }

  private void fetch(List<Range> ranges) throws IOException {
    Queue<Range> waiting = new ConcurrentLinkedQueue<>(ranges);
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Callable<Boolean> lane = () -> drain(waiting, loader);
    int lanes = Math.min(ranges.size(), RANGES_AT_ONCE);
    try {
      for (Future<Boolean> done : CallPool.invokeAll(Collections.nCopies(lanes, lane))) {
        done.get();
      }
    } catch (InterruptedException e) {
      waiting.clear();
      throw interrupted();
    } catch (ExecutionException e) {
      Failures.rethrow(e.getCause());
    }
  }

  private boolean drain(Queue<Range> waiting, ClassLoader loader) throws IOException {
    Thread.currentThread().setContextClassLoader(loader);
    try {
      for (Range range; (range = waiting.poll()) != null; ) {
        fetcher.fetch(range);
      }
      return true;
    } finally {
      // After a failure, the other lanes have no reason to go on.
      waiting.clear();
      Thread.currentThread().setContextClassLoader(null);
    }
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }

  @Override
  public void close() {}
}
