package dev.nativesource.testlibrary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.internal.wire.Messages.BatchReader;
import dev.nativesource.internal.wire.Messages.DataSource;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.wire.Messages.PartitionReader;
import dev.nativesource.internal.wire.Messages.Read;
import dev.nativesource.internal.wire.Messages.StreamRequest;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads a script with arrow-c-data and none of the SDK but its linker, for a second opinion. */
public final class ArrowImporter {
  private static final Linker.Symbols LIBRARY = Linker.get().load(TestLibrary.file());

  private ArrowImporter() {}

  private static int call(String function, long... arguments) {
    return (int) Linker.get().call(LIBRARY.find(function), arguments);
  }

  private static ArrowBuf copy(byte[] bytes, BufferAllocator allocator) {
    ArrowBuf buffer = allocator.buffer(bytes.length);
    buffer.writeBytes(bytes);
    return buffer;
  }

  /** Work on a reader, which it closes. */
  public interface Use<T> {
    T apply(ArrowReader reader) throws IOException;
  }

  public static List<List<Object>> read(Script script, BufferAllocator allocator) throws Throwable {
    return use(script, allocator, Rows::drain);
  }

  /** Lends a reader whose vectors have the types that the script sends. */
  public static <T> T use(Script script, BufferAllocator allocator, Use<T> work) throws Throwable {
    // Silence spares us a sink. The library's state is a message with the source as its field 1.
    var source =
        DataSource.newBuilder()
            .putAllOptions(script.options())
            .putOptions("on.open_partition", "silence");
    var state = BatchReader.newBuilder().setDataSource(source).build().toByteString();
    var partition = PartitionReader.newBuilder().setReaderState(state);
    var openRequest = OpenRequest.newBuilder().setPartitionReader(partition).build();
    var readRequest = StreamRequest.newBuilder().setRead(Read.getDefaultInstance()).build();

    try (ArrowBuf host = copy(new byte[24], allocator);
        ArrowBuf open = copy(openRequest.toByteArray(), allocator);
        ArrowBuf read = copy(readRequest.toByteArray(), allocator);
        ArrowBuf slot = allocator.buffer(Long.BYTES);
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      host.setLong(0, host.writerIndex());
      assertThat(
              call(
                  "spark_ds_open",
                  host.memoryAddress(),
                  open.memoryAddress(),
                  open.writerIndex(),
                  0,
                  0,
                  slot.memoryAddress()))
          .isZero();
      long handle = slot.getLong(0);
      try {
        assertThat(
                call(
                    "spark_ds_stream",
                    handle,
                    read.memoryAddress(),
                    read.writerIndex(),
                    0,
                    stream.memoryAddress()))
            .isZero();
        return work.apply(Data.importArrayStream(allocator, stream));
      } finally {
        call("spark_ds_close", handle);
      }
    }
  }
}
