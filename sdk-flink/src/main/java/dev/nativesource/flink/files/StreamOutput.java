package dev.nativesource.flink.files;

import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.fs.FSDataOutputStream;

/** A file that is written through a stream. Flink has no common way to discard one. */
abstract class StreamOutput<S extends FSDataOutputStream> implements OutputFile {
  final S stream;

  StreamOutput(S stream) {
    this.stream = stream;
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    stream.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    bytes.position(bytes.limit());
  }

  @Override
  public void finish() throws IOException {
    stream.close();
  }
}
