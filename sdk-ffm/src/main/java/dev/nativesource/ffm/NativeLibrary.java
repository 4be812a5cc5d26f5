package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;

/**
 * The six functions of one library.
 *
 * <p>An error text belongs to the OS thread. A virtual thread changes its carrier only where it
 * blocks, so nothing that can block stands between a call and {@link #check}.
 */
final class NativeLibrary implements Backend.Library {
  private static final int ABI_VERSION = 1;

  private final HostStruct host;
  private final StrictChecks strictChecks;
  private final long lastError;
  private final long open;
  private final long call;
  private final long stream;
  private final long close;

  private NativeLibrary(
      Path file, Linker.Symbols symbols, HostStruct host, StrictChecks strictChecks) {
    this.host = host;
    this.strictChecks = strictChecks;
    lastError = symbols.find("spark_ds_last_error");
    open = require(file, symbols, "spark_ds_open");
    call = require(file, symbols, "spark_ds_call");
    stream = require(file, symbols, "spark_ds_stream");
    close = require(file, symbols, "spark_ds_close");
  }

  static NativeLibrary bind(
      Path file, Linker.Symbols symbols, HostStruct host, StrictChecks strictChecks) {
    if (symbols.find("spark_ds_abi_version") == 0 && symbols.find("spark_ds_init") != 0) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file
              + " has the function-table interface of spark_ds_init. Rebuild it with the six functions of spark_datasource.h");
    }
    int version = (int) Native.call(require(file, symbols, "spark_ds_abi_version"));
    if (version != ABI_VERSION) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "expected ABI version " + ABI_VERSION + " but found " + version + " in " + file);
    }
    return new NativeLibrary(file, symbols, host, strictChecks);
  }

  private static long require(Path file, Linker.Symbols symbols, String name) {
    long function = symbols.find(name);
    if (function == 0) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          file + " does not export " + name + ", so it is not a data source");
    }
    return function;
  }

  @Override
  public long fileFunction() {
    return host.fileFunction();
  }

  @Override
  public Backend.Opened open(byte[] request) {
    try (var bytes = Allocation.ofBytes(request);
        var out = Allocation.ofLongs(0);
        var reply = Reply.await(strictChecks)) {
      check(
          Native.call(
              open,
              host.address(),
              bytes.address(),
              request.length,
              Reply.SINK,
              reply.id,
              out.address()));
      long pointer = Native.getLong(out.address());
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
    }
  }

  private void check(long result) {
    int status = (int) result;
    if (status != 0) {
      throw strictChecks.failure(status, lastError());
    }
  }

  /** Returns the address of this thread's error text, or zero. */
  long lastError() {
    return lastError == 0 ? 0 : Native.call(lastError);
  }

  private final class NativeHandle implements Backend.Handle {
    private final long pointer;

    NativeHandle(long pointer) {
      this.pointer = pointer;
    }

    @Override
    public byte[] call(byte[] request) {
      try (var bytes = Allocation.ofBytes(request);
          var reply = Reply.await(strictChecks)) {
        check(Native.call(call, pointer, bytes.address(), request.length, Reply.SINK, reply.id));
        return reply.bytes();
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
      try (var bytes = Allocation.ofBytes(request)) {
        check(Native.call(stream, pointer, bytes.address(), request.length, in, out));
      }
    }

    @Override
    public void close() {
      Native.call(close, pointer);
    }
  }
}
