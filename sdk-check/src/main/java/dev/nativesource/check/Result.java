package dev.nativesource.check;

import java.io.Serializable;
import java.util.Locale;

/**
 * The outcome of one check. Its texts may quote the library and its rows, control characters
 * included.
 *
 * @param detail what was covered, what went wrong, or why the check did not apply
 * @param request the smallest request that was found to fail. It is empty unless the check failed.
 */
public record Result(Check check, Status status, String detail, String request)
    implements Serializable {
  /** Whether a check found a fault. */
  public enum Status {
    PASSED,
    FAILED,
    /** It does not apply, it needs a check that failed, or it could reach no verdict. */
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String toString() {
    return check
        + " "
        + status
        + ": "
        + detail
        + (request.isEmpty() ? "" : ". Request: " + request);
  }
}
