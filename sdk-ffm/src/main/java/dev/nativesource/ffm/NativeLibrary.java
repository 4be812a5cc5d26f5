package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The six functions of one library.
 *
 * <p>An error text belongs to the OS thread. A virtual thread changes its carrier only where it
 * blocks, so nothing that can block stands between a call and {@link #check}.
 */
final class NativeLibrary implements Backend.Library {
  private static final int ABI_VERSION = 1;

  private static final MethodHandle SPARK_DS_ABI_VERSION =
      Native.downcall(FunctionDescriptor.of(JAVA_INT));
  private static final MethodHandle SPARK_DS_LAST_ERROR =
      Native.downcall(FunctionDescriptor.of(JAVA_LONG));
  private static final MethodHandle SPARK_DS_OPEN =
      Native.downcall(
          FunctionDescriptor.of(
              JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS));
  private static final MethodHandle SPARK_DS_CALL =
      Native.downcall(
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG));
  private static final MethodHandle SPARK_DS_STREAM =
      Native.downcall(
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle SPARK_DS_CLOSE =
      Native.downcall(FunctionDescriptor.ofVoid(JAVA_LONG));

  private final MemorySegment host;
  private final StrictChecks strictChecks;
  private final @Nullable MemorySegment lastError;
  private final MemorySegment open;
  private final MemorySegment call;
  private final MemorySegment stream;
  private final MemorySegment close;

  private NativeLibrary(
      Path file, SymbolLookup symbols, MemorySegment host, StrictChecks strictChecks) {
    this.host = host;
    this.strictChecks = strictChecks;
    lastError = symbols.find("spark_ds_last_error").orElse(null);
    open = require(file, symbols, "spark_ds_open");
    call = require(file, symbols, "spark_ds_call");
    stream = require(file, symbols, "spark_ds_stream");
    close = require(file, symbols, "spark_ds_close");
  }

  static NativeLibrary bind(
      Path file, SymbolLookup symbols, MemorySegment host, StrictChecks strictChecks) {
    if (symbols.find("spark_ds_abi_version").isEmpty()
        && symbols.find("spark_ds_init").isPresent()) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has the function-table interface of spark_ds_init. Rebuild it with the six functions of spark_datasource.h");
    }
    int version;
    try {
      version =
          (int) SPARK_DS_ABI_VERSION.invokeExact(require(file, symbols, "spark_ds_abi_version"));
    } catch (Throwable t) {
      throw Native.unchecked(t);
    }
    if (version != ABI_VERSION) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "expected ABI version " + ABI_VERSION + " but found " + version + " in " + file);
    }
    return new NativeLibrary(file, symbols, host, strictChecks);
  }

  private static MemorySegment require(Path file, SymbolLookup symbols, String name) {
    return symbols
        .find(name)
        .orElseThrow(
            () ->
                new Fault(
                    ErrorCode.INVALID_LIBRARY,
                    file + " does not export " + name + ", so it is not a data source"));
  }

  @Override
  public Backend.Opened open(byte[] request) {
    try (var arena = Arena.ofConfined();
        var reply = Reply.await(strictChecks)) {
      MemorySegment out = arena.allocate(JAVA_LONG);
      check(
          (int)
              SPARK_DS_OPEN.invokeExact(
                  open,
                  host,
                  copy(request, arena),
                  (long) request.length,
                  Reply.SINK,
                  reply.id,
                  out));
      long pointer = out.get(JAVA_LONG, 0);
      if (pointer == 0) {
        throw Fault.violation("it reported success but returned a NULL handle");
      }
      var handle = new NativeHandle(pointer);
      try {
        return new Backend.Opened(handle, reply.bytes());
      } catch (RuntimeException | Error e) {
        handle.close();
        throw e;
      }
    } catch (Throwable t) {
      throw Native.unchecked(t);
    }
  }

  /** The extra byte keeps the pointer valid for an empty request. */
  private static MemorySegment copy(byte[] request, Arena arena) {
    return arena.allocate(request.length + 1L).copyFrom(MemorySegment.ofArray(request));
  }

  private void check(int status) {
    if (status != 0) {
      throw strictChecks.failure(status, lastError());
    }
  }

  /** Returns the address of this thread's error text, or zero. */
  long lastError() {
    try {
      return lastError == null ? 0 : (long) SPARK_DS_LAST_ERROR.invokeExact(lastError);
    } catch (Throwable t) {
      throw Native.unchecked(t);
    }
  }

  private final class NativeHandle implements Backend.Handle {
    private final long pointer;

    NativeHandle(long pointer) {
      this.pointer = pointer;
    }

    @Override
    public byte[] call(byte[] request) {
      try (var arena = Arena.ofConfined();
          var reply = Reply.await(strictChecks)) {
        check(
            (int)
                SPARK_DS_CALL.invokeExact(
                    call,
                    pointer,
                    copy(request, arena),
                    (long) request.length,
                    Reply.SINK,
                    reply.id));
        return reply.bytes();
      } catch (Throwable t) {
        throw Native.unchecked(t);
      }
    }

    @Override
    public BatchStream read(byte[] request, BufferAllocator allocator) {
      return ImportedStream.open(out -> stream(request, 0, out), allocator, strictChecks);
    }

    @Override
    public void write(byte[] request, BatchStream batches) {
      ExportedStream.lend(batches, in -> stream(request, in, 0));
    }

    private void stream(byte[] request, long in, long out) {
      try (var arena = Arena.ofConfined()) {
        check(
            (int)
                SPARK_DS_STREAM.invokeExact(
                    stream, pointer, copy(request, arena), (long) request.length, in, out));
      } catch (Throwable t) {
        throw Native.unchecked(t);
      }
    }

    @Override
    public void close() {
      try {
        SPARK_DS_CLOSE.invokeExact(close, pointer);
      } catch (Throwable t) {
        throw Native.unchecked(t);
      }
    }
  }
}
