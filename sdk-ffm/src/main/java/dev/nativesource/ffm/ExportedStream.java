package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.ffm.CStructs.ArrowArrayStream;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Lends batches to a library as an {@code ArrowArrayStream}, for the length of one call.
 *
 * <p>The library may move the struct and keep it, so the struct holds only an id. Once the call is
 * over, that id leads nowhere, and the callbacks say so.
 */
final class ExportedStream {
  private static final int EIO = 5;
  private static final FunctionDescriptor GET =
      FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG);
  private static final long GET_SCHEMA = callback("getSchema", GET);
  private static final long GET_NEXT = callback("getNext", GET);
  private static final long GET_LAST_ERROR =
      callback("getLastError", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  private static final long RELEASE = callback("release", FunctionDescriptor.ofVoid(JAVA_LONG));

  /** The caller gets the exception itself, so the library needs no more than this. */
  private static final MemorySegment FAILED =
      Arena.global().allocateFrom("the host could not supply the input");

  private static final MemorySegment ENDED =
      Arena.global().allocateFrom("the input is only there during Write");

  private static final Map<Long, ExportedStream> LENT = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_ID = new AtomicLong();

  private final BatchStream batches;
  private @Nullable Throwable failure;

  private ExportedStream(BatchStream batches) {
    this.batches = batches;
  }

  /**
   * Passes a stream's address to a call. A failure of the batches wins over whatever the call made
   * of it.
   */
  static void lend(BatchStream batches, LongConsumer call) {
    var stream = new ExportedStream(batches);
    long id = LAST_ID.incrementAndGet();
    LENT.put(id, stream);
    try (var arena = Arena.ofConfined()) {
      call.accept(
          arena
              .allocateFrom(JAVA_LONG, GET_SCHEMA, GET_NEXT, GET_LAST_ERROR, RELEASE, id)
              .address());
    } catch (Fault fault) {
      if (stream.failure == null) {
        throw fault;
      }
    } finally {
      LENT.remove(id);
    }
    if (stream.failure != null) {
      throw Native.unchecked(stream.failure);
    }
  }

  private static long callback(String name, FunctionDescriptor descriptor) {
    return Native.upcall(
            Native.findStatic(MethodHandles.lookup(), name, descriptor.toMethodType()), descriptor)
        .address();
  }

  private static @Nullable ExportedStream find(long struct) {
    return LENT.get(Native.getLong(struct + ArrowArrayStream.PRIVATE_DATA));
  }

  private static int answer(long struct, Consumer<BatchStream> work) {
    ExportedStream stream = find(struct);
    if (stream == null || stream.failure != null) {
      return EIO;
    }
    try {
      work.accept(stream.batches);
      return 0;
    } catch (Throwable t) {
      stream.failure = t;
      return EIO;
    }
  }

  static int getSchema(long struct, long out) {
    return answer(struct, batches -> Exporter.exportSchema(batches.fields(), out));
  }

  static int getNext(long struct, long out) {
    return answer(
        struct,
        batches -> {
          try (Batch batch = batches.next()) {
            if (batch == null) {
              MemoryUtil.setMemory(out, ArrowArray.SIZE, (byte) 0);
            } else {
              Exporter.exportBatch(batch, batches.fields(), out);
            }
          }
        });
  }

  static long getLastError(long struct) {
    ExportedStream stream = find(struct);
    return stream == null ? ENDED.address() : stream.failure == null ? 0 : FAILED.address();
  }

  static void release(long struct) {
    MemoryUtil.putLong(struct + ArrowArrayStream.RELEASE, 0);
  }
}
