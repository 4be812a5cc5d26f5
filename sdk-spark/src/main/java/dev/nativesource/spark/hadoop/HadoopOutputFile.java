package dev.nativesource.spark.hadoop;

import dev.nativesource.io.OutputFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;

/** A file that is written through one stream, which is all that S3A's magic committer allows. */
record HadoopOutputFile(User user, FileSystem system, Path path, FSDataOutputStream stream)
    implements OutputFile {
  @Override
  public void write(ByteBuffer bytes) throws IOException {
    int start = bytes.arrayOffset() + bytes.position();
    user.run(path.toString(), () -> stream.write(bytes.array(), start, bytes.remaining()));
    bytes.position(bytes.limit());
  }

  @Override
  public void finish() throws IOException {
    user.run(path.toString(), stream::close);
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
