package dev.nativesource.internal.files;

import dev.nativesource.internal.concurrent.Work;
import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What one handle does with a FileIO. Thread-safe. A request that makes no sense gets an {@link
 * IllegalArgumentException}.
 *
 * <p>Cancellation does not stop a delete or a close, so that a cancelled task can clean up.
 */
public final class FileSession implements AutoCloseable {
  private final FileIO io;
  private final FileCalls calls;
  private final BooleanSupplier unwanted;
  private final ReentrantLock closing = new ReentrantLock();

  /** Guarded by this. */
  private final Map<Long, OpenFile> files = new HashMap<>();

  /** Guarded by this. */
  private long lastNumber;

  private volatile boolean closed;

  interface OpenFile {
    void close();
  }

  /** A file that is open under a number. */
  public record OpenedFile(long number, FileStatus status) {}

  /** How a store can publish. */
  public record Publishing(boolean atomicRename, boolean atomicCreate) {}

  /** The FileIO is called with this context class loader. */
  public FileSession(FileIO io, @Nullable ClassLoader loader, BooleanSupplier cancelled) {
    this.io = io;
    calls = new FileCalls(io, loader);
    unwanted = () -> closed || cancelled.getAsBoolean();
  }

  public Optional<FileStatus> status(String location) throws FileFailure {
    return attempt("look up", location, () -> ask(() -> io.status(location)));
  }

  /** A listing shows no progress and may be long, so it has no time limit. */
  public List<FileStatus> list(String directory, boolean recursive) throws FileFailure {
    return attempt(
        "list",
        directory,
        () ->
            calls.await(
                calls.start(() -> inside(directory, io.list(directory, recursive)), unwanted),
                unwanted,
                System::nanoTime));
  }

  /** A library would take a bare name for a local file. */
  private static List<FileStatus> inside(String directory, List<FileStatus> entries)
      throws IOException {
    String parent = FileStatus.asParent(directory);
    for (FileStatus entry : entries) {
      if (!entry.location().startsWith(parent)) {
        throw new IOException(
            "expected locations that start with " + parent + " but found " + entry.location());
      }
    }
    return List.copyOf(entries);
  }

  /** Opens the version that is named, or the current one if that is empty. */
  public OpenedFile open(FileStatus named) throws FileFailure {
    String location = named.location();
    if (named.size() < 0) {
      throw new IllegalArgumentException("a file cannot have " + named.size() + " bytes");
    }
    return attempt(
        "open",
        location,
        () -> {
          FileStatus status =
              named.version().isEmpty()
                  ? ask(() -> io.status(location))
                      .orElseThrow(() -> new NoSuchFileException(location))
                  : named;
          if (status.isDirectory()) {
            throw new IOException("it is a directory");
          }
          InputFile file =
              calls.acquire(location, () -> io.open(status), unwanted, InputFile::close);
          return new OpenedFile(add(new Download(status, file, calls)), status);
        });
  }

  /** The read also ends when a condition holds. */
  public void read(long file, List<Long> offsets, List<ByteBuffer> buffers, BooleanSupplier stop)
      throws FileFailure {
    if (offsets.size() != buffers.size()) {
      throw new IllegalArgumentException(
          "a read has " + offsets.size() + " offsets and " + buffers.size() + " buffers");
    }
    find(file, Download.class)
        .read(offsets, buffers, () -> stop.getAsBoolean() || unwanted.getAsBoolean());
  }

  public long create(String location) throws FileFailure {
    return attempt(
        "create",
        location,
        () -> {
          OutputFile file =
              calls.acquire(location, () -> io.create(location), unwanted, OutputFile::abort);
          return add(new Upload(location, file, calls));
        });
  }

  public void write(long file, List<ByteBuffer> buffers) throws FileFailure {
    find(file, Upload.class).write(buffers, unwanted);
  }

  /** Returns the file's location. */
  public String finish(long file) throws FileFailure {
    Upload upload = find(file, Upload.class);
    try {
      upload.finish(unwanted);
      return upload.location();
    } finally {
      close(file);
    }
  }

  /** A rename that has started is awaited, so that its outcome is known. */
  public void rename(String from, String to) throws FileFailure {
    checkLocation("rename a file to", to);
    attempt("rename", from, () -> calls.startStep(() -> io.rename(from, to), unwanted).result());
  }

  /** A delete that was left behind could remove a later file. */
  public void delete(String location) throws FileFailure {
    attempt(
        "delete",
        location,
        () -> calls.startStep(() -> io.delete(location), () -> closed).result());
  }

  public Publishing describeStore(String location) throws FileFailure {
    return attempt(
        "examine the store of",
        location,
        () ->
            ask(() -> new Publishing(io.hasAtomicRename(location), io.hasAtomicCreate(location))));
  }

  /** Deletes a file whose task has failed, and only logs a failure. */
  public void discard(String location) {
    calls.cleanUpAndWait(location, () -> io.delete(location));
  }

  private <T> T ask(Work<T> question) throws IOException {
    return calls.await(calls.start(question, unwanted), unwanted);
  }

  private static <T> T attempt(String action, String location, Work<T> work) throws FileFailure {
    checkLocation(action, location);
    try {
      return work.run();
    } catch (IOException | RuntimeException | Error e) {
      throw new FileFailure(action, location, e);
    }
  }

  private static void checkLocation(String action, String location) throws FileFailure {
    if (!Locations.isLocation(location)) {
      throw new IllegalArgumentException("expected a location but found \"" + location + "\"");
    }
    if (Locations.hasPassword(location)) {
      var refusal = new IOException("it has a password in it. Give credentials to the file system");
      throw new FileFailure(action, location, refusal);
    }
  }

  private long add(OpenFile file) throws IOException {
    synchronized (this) {
      if (!closed) {
        files.put(++lastNumber, file);
        return lastNumber;
      }
    }
    file.close();
    throw new FileFailure.Unwanted();
  }

  private synchronized <T extends OpenFile> T find(long number, Class<T> type) {
    OpenFile file = files.get(number);
    if (!type.isInstance(file)) {
      String purpose = type == Upload.class ? "writing" : "reading";
      throw new IllegalArgumentException("no file " + number + " is open for " + purpose);
    }
    return type.cast(file);
  }

  /** Closes a file if it is open, and aborts it if it was being written. */
  public void close(long number) {
    OpenFile file;
    synchronized (this) {
      file = files.remove(number);
    }
    if (file != null) {
      file.close();
    }
  }

  /** Ends the requests in progress, and closes every file. A second caller waits for the first. */
  @Override
  public void close() {
    closing.lock();
    try {
      if (!closed) {
        takeAll().forEach(OpenFile::close);
        calls.drain();
      }
    } finally {
      closing.unlock();
    }
  }

  private synchronized List<OpenFile> takeAll() {
    closed = true;
    List<OpenFile> open = List.copyOf(files.values());
    files.clear();
    return open;
  }
}
