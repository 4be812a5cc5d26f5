package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Receives the reply to one call, through {@code SparkDsSink}. */
final class Reply implements AutoCloseable {
  /** The function that every call passes. Its first argument tells the calls apart. */
  static final long SINK = Native.voidCallback(3, a -> receive(a[0], a[1], a[2]));

  private static final Map<Long, Reply> AWAITED = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_ID = new AtomicLong();

  final long id = LAST_ID.incrementAndGet();
  private final Thread caller = Thread.currentThread();
  private final StrictChecks strictChecks;
  private boolean received;
  private byte[] bytes = {};
  private @Nullable Throwable failure;

  static Reply await(StrictChecks strictChecks) {
    var reply = new Reply(strictChecks);
    AWAITED.put(reply.id, reply);
    return reply;
  }

  private Reply(StrictChecks strictChecks) {
    this.strictChecks = strictChecks;
  }

  private static void receive(long id, long data, long length) {
    Reply reply = AWAITED.get(id);
    if (reply != null) {
      try {
        reply.copy(data, length);
      } catch (Throwable t) {
        reply.failure = t;
      }
    }
  }

  private void copy(long data, long length) {
    if (received) {
      throw Fault.violation("it replied twice to one request");
    }
    received = true;
    strictChecks.reply(caller);
    if (length < 0) {
      throw Fault.violation("its reply has the negative length " + length);
    }
    if (length > Backend.MAX_REPLY_BYTES) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "its reply has "
              + length
              + " bytes, and the limit is "
              + (Backend.MAX_REPLY_BYTES >> 20)
              + " MiB");
    }
    if (data == 0 && length > 0) {
      throw Fault.violation("its reply is a NULL pointer with the length " + length);
    }
    bytes = Native.bytes(data, (int) length);
  }

  /** Returns the reply. Silence is a reply of no bytes. */
  byte[] bytes() {
    if (failure != null) {
      throw Native.unchecked(failure);
    }
    return bytes;
  }

  @Override
  public void close() {
    AWAITED.remove(id);
  }
}
