package dev.nativesource.error;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The task was cancelled, so what it returned until now is incomplete. */
public final class CancelledException extends NativeSourceException {
  @Serial private static final long serialVersionUID = 1;

  CancelledException(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    super(code, source, action, reason, cause);
  }
}
