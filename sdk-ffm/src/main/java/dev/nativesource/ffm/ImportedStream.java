package dev.nativesource.ffm;

import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.ffm.CStructs.ArrowArrayStream;
import dev.nativesource.ffm.CStructs.ArrowSchema;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A library's {@code ArrowArrayStream}. Its structs come from malloc, so any thread may free them.
 */
final class ImportedStream implements BatchStream {
  private final long stream;
  private final BufferAllocator allocator;
  private final StrictChecks strictChecks;
  private final Field schema;
  private final Layout layout;

  private ImportedStream(long stream, BufferAllocator allocator, StrictChecks strictChecks) {
    this.stream = stream;
    this.allocator = allocator;
    this.strictChecks = strictChecks;
    if (Native.getLong(stream + ArrowArrayStream.RELEASE) == 0) {
      throw Fault.violation("it reported success but returned no stream");
    }
    strictChecks.stream(stream);
    long struct = allocate(ArrowSchema.SIZE);
    try {
      get(ArrowArrayStream.GET_SCHEMA, "get_schema", struct);
      schema = SchemaImporter.importSchema(struct);
    } finally {
      free(struct, "ArrowSchema", ArrowSchema.RELEASE, strictChecks);
    }
    layout = Layout.of(schema, "");
  }

  /** Has a library fill a stream at an address. */
  static ImportedStream open(
      LongConsumer filler, BufferAllocator allocator, StrictChecks strictChecks) {
    long stream = allocate(ArrowArrayStream.SIZE);
    try {
      filler.accept(stream);
      return new ImportedStream(stream, allocator, strictChecks);
    } catch (RuntimeException | Error e) {
      free(stream, "ArrowArrayStream", ArrowArrayStream.RELEASE, strictChecks);
      throw e;
    }
  }

  @Override
  public List<Field> fields() {
    return schema.getChildren();
  }

  @Override
  public @Nullable Batch next() {
    var array = new OwnedArray(allocate(ArrowArray.SIZE), strictChecks);
    try {
      get(ArrowArrayStream.GET_NEXT, "get_next", array.struct);
      if (Native.getLong(array.struct + ArrowArray.RELEASE) == 0) {
        array.run();
        return null;
      }
      return new BatchImporter(allocator, strictChecks).importBatch(layout, array.struct, array);
    } catch (RuntimeException | Error e) {
      array.run();
      throw e;
    }
  }

  private void get(int callbackOffset, String name, long out) {
    long callback = Native.getLong(stream + callbackOffset);
    if (callback == 0) {
      throw Fault.violation("its stream has no " + name);
    }
    int status = (int) Native.call(callback, stream, out);
    if (status != 0) {
      long lastError = Native.getLong(stream + ArrowArrayStream.GET_LAST_ERROR);
      throw strictChecks.failure(status, lastError == 0 ? 0 : Native.call(lastError, stream));
    }
  }

  @Override
  public void close() {
    free(stream, "ArrowArrayStream", ArrowArrayStream.RELEASE, strictChecks);
  }

  private static long allocate(int size) {
    long struct = MemoryUtil.allocateMemory(size);
    MemoryUtil.setMemory(struct, size, (byte) 0);
    return struct;
  }

  private static void free(long struct, String type, int releaseOffset, StrictChecks strictChecks) {
    CStructs.release(struct, releaseOffset);
    strictChecks.released(type, struct + releaseOffset);
    MemoryUtil.freeMemory(struct);
  }

  /** Releases a batch once, whether its import fails or its last buffer is closed. */
  private static final class OwnedArray implements Runnable {
    final long struct;
    private final StrictChecks strictChecks;
    private boolean released;

    OwnedArray(long struct, StrictChecks strictChecks) {
      this.struct = struct;
      this.strictChecks = strictChecks;
    }

    @Override
    public void run() {
      if (!released) {
        released = true;
        free(struct, "ArrowArray", ArrowArray.RELEASE, strictChecks);
      }
    }
  }
}
