package dev.nativesource.error;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/**
 * The library reported a failure, broke the contract, lost its worker, or could not reach a file.
 */
public final class SourceException extends NativeSourceException {
  @Serial private static final long serialVersionUID = 1;

  SourceException(
      ErrorCode code, String source, String action, String reason, @Nullable Throwable cause) {
    super(code, source, action, reason, cause);
  }
}
