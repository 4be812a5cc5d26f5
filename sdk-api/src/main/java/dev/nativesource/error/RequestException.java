package dev.nativesource.error;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The SDK refused a request. Repeating it will not help. */
public final class RequestException extends NativeSourceException {
  @Serial private static final long serialVersionUID = 1;

  RequestException(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    super(code, source, action, reason, cause);
  }
}
