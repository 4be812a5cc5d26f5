package dev.nativesource.error;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The library could not be found or loaded. */
public final class LoadException extends NativeSourceException {
  @Serial private static final long serialVersionUID = 1;

  LoadException(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    super(code, source, action, reason, cause);
  }
}
