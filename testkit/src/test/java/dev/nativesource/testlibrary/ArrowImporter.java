package dev.nativesource.testlibrary;

import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Messages.BatchReader;
import dev.nativesource.internal.wire.Messages.DataSource;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.wire.Messages.PartitionReader;
import dev.nativesource.internal.wire.Messages.Read;
import dev.nativesource.internal.wire.Messages.StreamRequest;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads a script with arrow-c-data and none of the SDK, for a second opinion. */
public final class ArrowImporter {
  private static final SymbolLookup LIBRARY =
      SymbolLookup.libraryLookup(TestLibrary.file(), Arena.global());
  private static final MethodHandle OPEN =
      bind(
          "spark_ds_open",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS, ADDRESS));
  private static final MethodHandle STREAM =
      bind(
          "spark_ds_stream",
          FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS));
  private static final MethodHandle CLOSE =
      bind("spark_ds_close", FunctionDescriptor.ofVoid(ADDRESS));

  private ArrowImporter() {}

  private static MethodHandle bind(String symbol, FunctionDescriptor signature) {
    return Linker.nativeLinker().downcallHandle(LIBRARY.find(symbol).orElseThrow(), signature);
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

    try (Arena arena = Arena.ofConfined();
        ArrowArrayStream stream = ArrowArrayStream.allocateNew(allocator)) {
      MemorySegment host = arena.allocateFrom(JAVA_LONG, 24, 0, 0);
      MemorySegment open = arena.allocateFrom(JAVA_BYTE, openRequest.toByteArray());
      MemorySegment read = arena.allocateFrom(JAVA_BYTE, readRequest.toByteArray());
      MemorySegment slot = arena.allocate(ADDRESS);
      assertThat((int) OPEN.invokeExact(host, open, open.byteSize(), NULL, NULL, slot)).isZero();
      MemorySegment handle = slot.get(ADDRESS, 0);
      try {
        MemorySegment out = MemorySegment.ofAddress(stream.memoryAddress());
        assertThat((int) STREAM.invokeExact(handle, read, read.byteSize(), NULL, out)).isZero();
        return work.apply(Data.importArrayStream(allocator, stream));
      } finally {
        CLOSE.invokeExact(handle);
      }
    }
  }
}
