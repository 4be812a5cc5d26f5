package dev.nativesource.worker.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * One turn of one side. Both sides come from the same jar, so frames have no version.
 *
 * @param payload for the four C functions, the very bytes of the request or the reply
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would serve nobody.
public record Frame(Kind kind, byte[] payload) {
  /** What a frame asks or answers. Unless it says otherwise, a question gets DONE or FAULT. */
  public enum Kind {
    /** Loads the library at a path. DONE holds the address of its function for files. */
    LOAD,
    /** Gives the link to the worker, for LOG and IS_INTERRUPTED. It gets no answer. */
    CALLBACKS,
    /** Asks the host, on the link for callbacks, to open one more link for FILES. */
    MORE_FILES,
    /** Gives the link to the worker, for FILE_REQUEST. It gets no answer. */
    FILES,
    /** A {@link FileQuestion}. The host may say FETCH or FILL before DONE or FAULT. */
    FILE_REQUEST,
    /** Asks for the bytes of the request's buffers, which come without a frame. */
    FETCH,
    /** How many bytes follow for each of the request's buffers, without a frame. */
    FILL,
    /** Maps the file at a path as the link's {@link Window}. */
    WINDOW,
    OPEN,
    CALL,
    /** Starts the handle's stream. DONE holds its schema. */
    READ,
    /** Comes after SCHEMA. The worker asks NEXT any number of times before it answers. */
    WRITE,
    /** The schema for WRITE. It gets no answer. */
    SCHEMA,
    /** Releases the handle's stream. */
    RELEASE,
    CLOSE,
    /** Gets a batch as any number of PART and then BATCH, or DONE at the end. */
    NEXT,
    /** The window is full, and the batch goes on after MORE. */
    PART,
    MORE,
    /** The window holds the rest of the batch, in this many bytes. */
    BATCH,
    /** A level and a text. */
    LOG,
    /** A task's id. DONE holds 1 or 0. */
    IS_INTERRUPTED,
    DONE,
    FAULT
  }

  public static Frame of(Kind kind) {
    return new Frame(kind, new byte[0]);
  }

  public static Frame of(Kind kind, long number) {
    return of(kind, number, "");
  }

  public static Frame of(Kind kind, String text) {
    return of(kind, 0, text);
  }

  public static Frame of(Kind kind, long number, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new Frame(
        kind, ByteBuffer.allocate(Long.BYTES + bytes.length).putLong(number).put(bytes).array());
  }

  public static Frame of(Fault fault) {
    return of(Kind.FAULT, fault.code().name() + " " + fault.reason());
  }

  public long number() throws ProtocolException {
    requireNumber();
    return ByteBuffer.wrap(payload).getLong();
  }

  public String text() throws ProtocolException {
    requireNumber();
    return new String(payload, Long.BYTES, payload.length - Long.BYTES, UTF_8);
  }

  private void requireNumber() throws ProtocolException {
    if (payload.length < Long.BYTES) {
      throw new ProtocolException("a " + kind + " that is cut short");
    }
  }

  /** Returns this frame if it is of a kind, and throws the other side's fault if it is that. */
  public Frame expect(Kind expected) throws ProtocolException {
    if (kind == expected) {
      return this;
    }
    if (kind == Kind.FAULT) {
      String text = text();
      for (ErrorCode code : ErrorCode.values()) {
        if (text.startsWith(code.name() + " ")) {
          throw new Fault(code, text.substring(code.name().length() + 1));
        }
      }
    }
    throw new ProtocolException(kind + " in place of " + expected);
  }
}
