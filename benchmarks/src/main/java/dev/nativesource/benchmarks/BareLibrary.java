package dev.nativesource.benchmarks;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.file.Path;
import java.util.Map;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** A library bound with nothing but FFM, so that peers can hand its streams to arrow-c-data. */
public final class BareLibrary {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final FunctionDescriptor SINK =
      FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG);
  private static final MemorySegment IGNORE_REPLY = upcall(SINK);
  private static final MemorySegment HOST = Arena.global().allocate(JAVA_LONG, 3);

  static {
    HOST.setAtIndex(JAVA_LONG, 0, HOST.byteSize());
    HOST.setAtIndex(ADDRESS, 1, upcall(FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS)));
    HOST.setAtIndex(ADDRESS, 2, upcall(FunctionDescriptor.of(JAVA_BOOLEAN, JAVA_LONG)));
  }

  private final MethodHandle open;
  private final MethodHandle stream;
  private final MethodHandle close;

  public BareLibrary(Path file) {
    SymbolLookup symbols = SymbolLookup.libraryLookup(file, Arena.global());
    open =
        bind(
            symbols,
            "spark_ds_open",
            FunctionDescriptor.of(
                JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, ADDRESS, ADDRESS));
    stream =
        bind(
            symbols,
            "spark_ds_stream",
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    close = bind(symbols, "spark_ds_close", FunctionDescriptor.ofVoid(JAVA_LONG));
  }

  /**
   * Opens a partition that the SDK has planned, and fills the stream at an address. Returns the
   * handle.
   */
  public long read(Partition partition, long out) {
    Stored.Partition stored =
        StoredFormat.PARTITION.decode(Stored.Partition.parser(), partition.toBytes());
    var reader =
        Messages.PartitionReader.newBuilder()
            .setReaderState(stored.getReaderState())
            .setPartition(stored.getPartition());
    long handle = open(Messages.OpenRequest.newBuilder().setPartitionReader(reader));
    stream(
        handle,
        Messages.StreamRequest.newBuilder().setRead(Messages.Read.getDefaultInstance()),
        0,
        out);
    return handle;
  }

  /** Exports a reader to a data writer of the test library, and closes the reader. */
  public void write(Map<String, String> script, ArrowReader batches, BufferAllocator allocator) {
    // The library's state is a message with the source as its field 1.
    var state =
        Messages.Writer.newBuilder()
            .setDataSource(Messages.DataSource.newBuilder().putAllOptions(script));
    var writer = Messages.DataWriter.newBuilder().setWriterState(state.build().toByteString());
    long handle = open(Messages.OpenRequest.newBuilder().setDataWriter(writer));
    try (var stream = ArrowArrayStream.allocateNew(allocator)) {
      Data.exportArrayStream(allocator, batches, stream);
      stream(
          handle,
          Messages.StreamRequest.newBuilder().setWrite(Messages.Write.getDefaultInstance()),
          stream.memoryAddress(),
          0);
      close(handle);
      stream.release();
    }
  }

  private long open(Messages.OpenRequest.Builder request) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment bytes =
          arena.allocateFrom(JAVA_BYTE, request.setProtocolVersion(1).build().toByteArray());
      MemorySegment handle = arena.allocate(JAVA_LONG);
      invoke(open, HOST, bytes, bytes.byteSize(), IGNORE_REPLY, MemorySegment.NULL, handle);
      return handle.get(JAVA_LONG, 0);
    }
  }

  private void stream(long handle, Messages.StreamRequest.Builder request, long in, long out) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment bytes = arena.allocateFrom(JAVA_BYTE, request.build().toByteArray());
      invoke(stream, handle, bytes, bytes.byteSize(), in, out);
    }
  }

  public void close(long handle) {
    invoke(close, handle);
  }

  private static void invoke(MethodHandle function, Object... arguments) {
    Object status;
    try {
      status = function.invokeWithArguments(arguments);
    } catch (Throwable t) {
      throw new IllegalStateException(t);
    }
    if (status instanceof Integer code && code != 0) {
      throw new IllegalStateException("The library failed with status " + code);
    }
  }

  private static MethodHandle bind(
      SymbolLookup symbols, String name, FunctionDescriptor descriptor) {
    return LINKER.downcallHandle(symbols.find(name).orElseThrow(), descriptor);
  }

  /** Returns a function that does nothing. */
  private static MemorySegment upcall(FunctionDescriptor descriptor) {
    return LINKER.upcallStub(
        MethodHandles.empty(descriptor.toMethodType()), descriptor, Arena.global());
  }
}
