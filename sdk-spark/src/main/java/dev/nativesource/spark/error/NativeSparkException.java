package dev.nativesource.spark.error;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spark.Errors;
import java.io.Serial;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.execution.QueryExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A failure of a native source, with one of the contract's error conditions. Stock Spark does not
 * list those, so this answers for itself whatever Spark would look up.
 *
 * <p>PySpark has a class for only a few of Spark's exceptions. Connect's JVM client rebuilds the
 * unchecked ones among them from Spark's list of conditions, and fails on any other. So this one is
 * checked. It is thrown undeclared, as Spark's own are, and {@code catch (RuntimeException)} misses
 * it.
 */
@SuppressWarnings("MissingOverride") // Older Sparks lack some of these methods.
public final class NativeSparkException extends QueryExecutionException implements SparkThrowable {
  @Serial private static final long serialVersionUID = 1;

  private final Condition condition;
  private final String reason;
  private final @Nullable ErrorCode code;

  /** Creates a refusal of the adapter's own. */
  public NativeSparkException(String reason) {
    this(Condition.NATIVE_DATA_SOURCE_ERROR, null, reason, null);
  }

  /** Creates the counterpart of a failure of the SDK. */
  public NativeSparkException(
      Condition condition, @Nullable ErrorCode code, String reason, @Nullable Throwable cause) {
    super("[" + condition + "] " + reason, cause);
    this.condition = condition;
    this.code = code;
    this.reason = reason;
  }

  /** Throws a refusal of the adapter's own. */
  public static RuntimeException raise(String reason) {
    return Errors.rethrow(new NativeSparkException(reason));
  }

  /** Returns whether the SDK has failed with this code. */
  public boolean is(ErrorCode kind) {
    return code == kind;
  }

  /** Returns the message without the condition. */
  public String reason() {
    return reason;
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
