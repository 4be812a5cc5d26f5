package dev.nativesource.flink.files;

import dev.nativesource.io.DatedInputFile;
import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.ExceptionUtils;

/**
 * The file systems of this Flink process, which its plugins and its configuration set up.
 *
 * <p>The SDK calls it on threads that have no safety net, and closes what it opens. A task's net
 * would close an unfinished upload, and so publish it.
 */
public final class FlinkFileIO implements FileIO {
  private interface Call<T> {
    T on(Store store, Path path) throws IOException;
  }

  private interface Step {
    void on(Store store, Path path) throws IOException;
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    return call(
        location,
        (store, path) ->
            path.getParent() == null
                ? Optional.of(FileStatus.ofDirectory(location))
                : store.status(path).map(found -> describe(location, found)));
  }

  private static FileStatus describe(String location, org.apache.flink.core.fs.FileStatus found) {
    return found.isDir()
        ? FileStatus.ofDirectory(location)
        : DatedInputFile.status(
            location, found.getLen(), Instant.ofEpochMilli(found.getModificationTime()));
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    int nameStart = FileStatus.asParent(path(directory).getPath()).length();
    List<FileStatus> found = new ArrayList<>();
    for (var child : call(directory, Store::children)) {
      String location =
          FileStatus.asParent(directory) + child.getPath().getPath().substring(nameStart);
      if (recursive && child.isDir()) {
        found.addAll(list(location, true));
      } else {
        found.add(describe(location, child));
      }
    }
    return found;
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    return DatedInputFile.open(
        this, file, range -> run(file.location(), (store, path) -> store.fetch(path, range)));
  }

  @Override
  public OutputFile create(String location) throws IOException {
    OutputFile file = call(location, Store::create);
    return new OutputFile() {
      @Override
      public void write(ByteBuffer bytes) throws IOException {
        run(location, (store, path) -> file.write(bytes));
      }

      @Override
      public void finish() throws IOException {
        run(location, (store, path) -> file.finish());
      }

      @Override
      public void abort() throws IOException {
        run(location, (store, path) -> file.abort());
      }
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    run(from, (store, path) -> store.rename(path, path(to)));
  }

  @Override
  public void delete(String location) throws IOException {
    run(location, Store::delete);
  }

  @Override
  public boolean hasAtomicRename(String location) throws IOException {
    return call(location, (store, path) -> store.hasAtomicRename());
  }

  @Override
  public boolean hasAtomicCreate(String location) throws IOException {
    return call(location, (store, path) -> store.hasAtomicCreate());
  }

  private static void run(String location, Step step) throws IOException {
    call(
        location,
        (store, path) -> {
          step.on(store, path);
          return true;
        });
  }

  private static <T> T call(String location, Call<T> call) throws IOException {
    try {
      Path path = path(location);
      return call.on(Store.of(path), path);
    } catch (IOException | RuntimeException e) {
      // Each plugin has its own copy of AWS's classes, and some let their exceptions through.
      if (ExceptionUtils.findThrowableWithMessage(e, "Status Code: 403").isPresent()) {
        var denied = new AccessDeniedException(location, null, e.getMessage());
        denied.initCause(e);
        throw denied;
      }
      throw e instanceof IOException checked ? checked : new IOException(e);
    }
  }

  private static Path path(String location) throws IOException {
    if (location.contains("\\")) {
      throw new IOException("Flink would take its backslash for a slash");
    }
    var path = new Path(location);
    // Hadoop would take a bare s3://bucket for the user's home in that bucket.
    return path.getPath().isEmpty() ? new Path(location + "/") : path;
  }
}
