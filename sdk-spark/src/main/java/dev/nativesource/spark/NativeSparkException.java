package dev.nativesource.spark;

import java.io.Serial;
import java.util.Map;
import org.apache.spark.BreakingChangeInfo;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/**
 * A failure of a native source, with one of the contract's error conditions. Stock Spark does not
 * list those, so this answers for itself whatever Spark would look up.
 */
public final class NativeSparkException extends RuntimeException implements SparkThrowable {
  static final String ERROR = "NATIVE_DATA_SOURCE_ERROR";
  static final String LIBRARY_NOT_FOUND = "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND";

  @Serial private static final long serialVersionUID = 1;

  private final String condition;
  private final String reason;

  NativeSparkException(String condition, String reason, @Nullable Throwable cause) {
    super("[" + condition + "] " + reason, cause);
    this.condition = condition;
    this.reason = reason;
  }

  @Override
  public String getCondition() {
    return condition;
  }

  /** Returns the standard's state for a failure in an external routine. */
  @Override
  public String getSqlState() {
    return "38000";
  }

  @Override
  public Map<String, String> getMessageParameters() {
    return Map.of("message", reason);
  }

  @Override
  public String getDefaultMessageTemplate() {
    return "<message>";
  }

  @Override
  public @Nullable BreakingChangeInfo getBreakingChangeInfo() {
    return null;
  }
}
