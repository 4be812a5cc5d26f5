package dev.nativesource.ffm;

import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.ffm.CStructs.ArrowArrayStream;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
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
  private static final long GET_SCHEMA = Native.callback(2, a -> getSchema(a[0], a[1]));
  private static final long GET_NEXT = Native.callback(2, a -> getNext(a[0], a[1]));
  private static final long GET_LAST_ERROR = Native.callback(1, a -> getLastError(a[0]));
  private static final long RELEASE = Native.voidCallback(1, a -> release(a[0]));

  /** The caller gets the exception itself, so the library needs no more than this. */
  private static final Allocation FAILED =
      Allocation.ofString("the host could not supply the input");

  private static final Allocation ENDED =
      Allocation.ofString("the input is only there during Write");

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
    try (var struct = Allocation.ofLongs(GET_SCHEMA, GET_NEXT, GET_LAST_ERROR, RELEASE, id)) {
      call.accept(struct.address());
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

  private static int getSchema(long struct, long out) {
    return answer(struct, batches -> Exporter.exportSchema(batches.fields(), out));
  }

  private static int getNext(long struct, long out) {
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

  private static long getLastError(long struct) {
    ExportedStream stream = find(struct);
    return stream == null ? ENDED.address() : stream.failure == null ? 0 : FAILED.address();
  }

  private static void release(long struct) {
    MemoryUtil.putLong(struct + ArrowArrayStream.RELEASE, 0);
  }
}
