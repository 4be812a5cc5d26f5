package dev.nativesource.spark.error;

import java.io.Serial;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/**
 * A failure of a native source, with one of the contract's error conditions. Stock Spark does not
 * list those, so this answers for itself whatever Spark would look up.
 */
@SuppressWarnings("MissingOverride") // Older Sparks lack some of these methods.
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

  public String getCondition() {
    return condition.name();
  }

  /** Returns the condition, by the name that Spark 3.5 has for it. */
  @Override
  @SuppressWarnings("deprecation")
  public String getErrorClass() {
    return getCondition();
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

  public String getDefaultMessageTemplate() {
    return "<message>";
  }
}
