package dev.nativesource.spark.error;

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
  @Serial private static final long serialVersionUID = 1;

  private final Condition condition;
  private final String reason;

  /** Creates a failure with the general condition. */
  public NativeSparkException(String reason) {
    this(Condition.NATIVE_DATA_SOURCE_ERROR, reason, null);
  }

  public NativeSparkException(Condition condition, String reason, @Nullable Throwable cause) {
    super("[" + condition + "] " + reason, cause);
    this.condition = condition;
    this.reason = reason;
  }

  @Override
  public String getCondition() {
    return condition.name();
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
