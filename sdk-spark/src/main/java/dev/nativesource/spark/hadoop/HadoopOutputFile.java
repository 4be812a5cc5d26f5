package dev.nativesource.spark.hadoop;

import dev.nativesource.io.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/**
 * A file that is written through one stream, which is all that S3A's magic committer allows.
 *
 * @param path what the stream writes. On HDFS that is a hidden file, which replaces the target when
 *     it is whole.
 */
record HadoopOutputFile(
    User user, FileSystem system, Path path, Path target, FSDataOutputStream stream)
    implements OutputFile {
  static HadoopOutputFile create(User user, FileSystem system, Path target) throws IOException {
    Path path =
        system instanceof DistributedFileSystem
            ? new Path(target.getParent(), "." + UUID.randomUUID() + ".tmp")
            : target;
    return new HadoopOutputFile(user, system, path, target, system.create(path));
  }

  /** Below a directory of S3A's magic committer, a file appears only when its job commits. */
  static boolean isAtomic(FileSystem system, Path target) throws IOException {
    return system instanceof DistributedFileSystem
        || (system.hasPathCapability(target, CommonPathCapabilities.ABORTABLE_STREAM)
            && !target.toString().contains("/__magic"));
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    int start = bytes.arrayOffset() + bytes.position();
    user.run(path.toString(), () -> stream.write(bytes.array(), start, bytes.remaining()));
    bytes.position(bytes.limit());
  }

  @Override
  public void finish() throws IOException {
    user.run(path.toString(), stream::close);
    if (system instanceof DistributedFileSystem hdfs) {
      user.run(path.toString(), () -> hdfs.rename(path, target, Options.Rename.OVERWRITE));
    }
  }

  @Override
  public void abort() throws IOException {
    user.run(path.toString(), this::discard);
  }

  private void discard() throws IOException {
    // Closing an upload would publish it.
    if (stream.hasCapability(StreamCapabilities.ABORTABLE_STREAM)) {
      IOException failure = stream.abort().anyCleanupException();
      if (failure != null) {
        throw failure;
      }
      return;
    }
    try (Closeable deletion = () -> system.delete(path, false)) {
      stream.close();
    }
  }
}
