package dev.nativesource.spark.hadoop;

import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.InputFile.Range;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * One version of a file. Hadoop's stream verifies whatever checksums the file system keeps.
 *
 * @param bound whether the store refuses a read of any other version. If not, it is asked for the
 *     version after each read.
 */
record HadoopInputFile(
    User user,
    FileSystem system,
    Path path,
    FileStatus status,
    FSDataInputStream stream,
    boolean bound)
    implements InputFile {

  static HadoopInputFile open(User user, FileSystem system, Path path, FileStatus status)
      throws IOException {
    var opening =
        system
            .openFile(path)
            .opt("fs.option.openfile.read.policy", "vector,random")
            // The S3A of Hadoop 3.3.4 knows only this one, and would ask for the rest of the file
            // each time.
            .opt("fs.s3a.experimental.input.fadvise", "random");
    var binding = Versions.binding(system, path, status.size(), status.version());
    binding.ifPresent(opening::withFileStatus);
    FSDataInputStream stream = FutureIO.awaitFuture(opening.build());
    return new HadoopInputFile(user, system, path, status, stream, binding.isPresent());
  }

  @Override
  public void read(List<Range> ranges) throws IOException {
    user.run(
        status.location(),
        () -> {
          try {
            VectoredReads.read(stream, ranges);
          } catch (IOException | RuntimeException e) {
            throw explained(e);
          }
          if (!bound && hasChanged()) {
            throw new ChangedFileException(status.location());
          }
        });
  }

  private boolean hasChanged() throws IOException {
    return !Versions.matches(system.getFileStatus(path), status.size(), status.version());
  }

  /** Each file system has its own ways to fail on a file that was replaced or deleted. */
  private IOException explained(Exception failure) {
    boolean unwanted =
        failure.getClass() == InterruptedIOException.class
            || failure instanceof ClosedChannelException;
    try {
      if (!unwanted && hasChanged()) {
        return User.caused(new ChangedFileException(status.location()), failure);
      }
    } catch (FileNotFoundException missing) {
      return missing;
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    // An unchecked one would not name the file, and a file that is there must not count as missing.
    return failure instanceof IOException checked && !(failure instanceof FileNotFoundException)
        ? checked
        : new IOException(failure);
  }

  @Override
  public void close() throws IOException {
    user.run(status.location(), stream::close);
  }
}
