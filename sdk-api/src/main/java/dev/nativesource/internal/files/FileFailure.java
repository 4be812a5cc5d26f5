package dev.nativesource.internal.files;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serial;

/** A request that has failed. The library gets the message, and the user gets the cause. */
public final class FileFailure extends Exception {
  @Serial private static final long serialVersionUID = 1;
  private static final int MAX_REASON_CHARS = 1000;

  private final Throwable thrown;

  FileFailure(String action, String location, Throwable thrown) {
    super(
        printable("cannot " + action + " " + Locations.redact(location) + ": " + reason(thrown)),
        thrown);
    this.thrown = thrown;
  }

  /** Returns what the FileIO threw, or what the SDK threw in its place. */
  public Throwable thrown() {
    return thrown;
  }

  public String text() {
    return String.valueOf(getMessage());
  }

  public boolean isCancellation() {
    return thrown instanceof Unwanted;
  }

  private static String reason(Throwable thrown) {
    boolean plain = thrown instanceof Unwanted || thrown.getClass() == IOException.class;
    String reason = plain && thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
    return reason.length() > MAX_REASON_CHARS
        ? reason.substring(0, MAX_REASON_CHARS) + "..."
        : reason;
  }

  /** The text must come back unchanged from UTF-8, a C string and a library's own wording. */
  private static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cs}]+", " ").strip();
  }

  /** Stands for the outcome of a request whose task was cancelled or whose handle was closed. */
  static final class Unwanted extends InterruptedIOException {
    @Serial private static final long serialVersionUID = 1;

    Unwanted() {
      super("the task was cancelled, or its handle is closed");
    }
  }
}
