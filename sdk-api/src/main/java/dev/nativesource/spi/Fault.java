package dev.nativesource.spi;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.secret.Secrets;
import java.io.Serial;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A failure on its way up to the API, which knows the source and the action to report with it. */
public final class Fault extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  private final ErrorCode code;
  private final String reason;
  private final boolean reported;

  /** The reason continues the sentence "The source could not do this: ". */
  public Fault(ErrorCode code, String reason) {
    this(code, reason, null);
  }

  public Fault(ErrorCode code, String reason, @Nullable Throwable cause) {
    this(code, reason, cause, code == ErrorCode.SOURCE_FAILED);
  }

  private Fault(ErrorCode code, String reason, @Nullable Throwable cause, boolean reported) {
    super(reason, cause);
    this.code = code;
    this.reason = reason;
    this.reported = reported;
  }

  /** Returns the fault for a library's own error, whose cause the host knows. */
  public static Fault reported(ErrorCode code, String reason, @Nullable Throwable cause) {
    return new Fault(code, reason, cause, true);
  }

  /** Returns the fault for a library that broke the contract. */
  public static Fault violation(String reason) {
    return new Fault(ErrorCode.CONTRACT_VIOLATED, reason);
  }

  /** Returns the fault for an array that is not what the contract or the schema promised. */
  public static Fault inColumn(String path, Object expected, Object found) {
    String place = path.isEmpty() ? "the batch" : "column " + path;
    return violation("in " + place + ", expected " + expected + " but found " + found);
  }

  /** Runs an action of a source, and turns its fault into the public exception. */
  public static <T extends @Nullable Object> T report(
      String source, String action, Supplier<T> work) {
    try {
      return work.get();
    } catch (Fault fault) {
      throw fault.toException(source, action);
    }
  }

  /** Returns this fault without some secrets, in its reason and in the faults that caused it. */
  public Fault without(Secrets secrets) {
    if (secrets.names().isEmpty()) {
      return this;
    }
    Throwable cause = getCause() instanceof Fault inner ? inner.without(secrets) : getCause();
    var redacted = new Fault(code, secrets.redact(reason), cause, reported);
    redacted.setStackTrace(getStackTrace());
    return redacted;
  }

  public ErrorCode code() {
    return code;
  }

  public String reason() {
    return reason;
  }

  /** Returns whether the library itself has said that its call failed. */
  public boolean isReported() {
    return reported;
  }

  /** Returns what the user gets. A FileIO's unchecked exception stays as it is. */
  public RuntimeException toException(String source, String action) {
    if (code == ErrorCode.FILE_ACCESS_FAILED && getCause() instanceof Error error) {
      throw error;
    }
    if (code == ErrorCode.FILE_ACCESS_FAILED && getCause() instanceof RuntimeException unchecked) {
      return unchecked;
    }
    return NativeSourceException.of(code, source, action, reason, getCause());
  }
}
