package dev.nativesource.spark;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spark.error.Condition;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.SessionConf;
import java.io.Serializable;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.AnalysisException;

/**
 * Gives the SDK's failures their Spark conditions.
 *
 * @param secrets the options that Spark redacts. A library may quote a value in its message.
 */
public record Errors(Map<String, String> secrets) implements Serializable {
  static final Errors PLAIN = new Errors(Map.of());

  static Errors redacting(Map<String, String> options, SessionConf conf) {
    Map<String, String> shown = conf.redact(options);
    return new Errors(
        options.entrySet().stream()
            .filter(
                option ->
                    !option.getValue().isEmpty()
                        && !option.getValue().equals(shown.get(option.getKey())))
            .collect(toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  public <T> T get(Supplier<T> work) {
    try {
      return work.get();
    } catch (NativeSourceException e) {
      throw raise(e);
    }
  }

  public void run(Runnable work) {
    try {
      work.run();
    } catch (NativeSourceException e) {
      throw raise(e);
    }
  }

  public RuntimeException raise(NativeSourceException failure) {
    return rethrow(translate(failure));
  }

  public NativeSparkException translate(NativeSourceException failure) {
    String message = failure.redactedMessage(secrets);
    Condition condition =
        switch (failure.code()) {
          case LIBRARY_NOT_FOUND -> Condition.NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND;
          case PACKAGE_CONFLICT -> Condition.NATIVE_DATA_SOURCE_PACKAGE_CONFLICT;
          case UNSUPPORTED_JAVA_VERSION -> Condition.NATIVE_DATA_SOURCE_UNSUPPORTED_JAVA_VERSION;
          case INVALID_PACKAGE -> Condition.INVALID_NATIVE_DATA_SOURCE_PACKAGE;
          case INVALID_LIBRARY -> Condition.INVALID_NATIVE_DATA_SOURCE_LIBRARY;
          default -> Condition.NATIVE_DATA_SOURCE_ERROR;
        };
    // A cause may quote a secret that this message does not.
    return new NativeSparkException(
        condition, failure.code(), message, secrets.isEmpty() ? failure : null);
  }

  @Override
  public String toString() {
    return "Errors" + secrets.keySet();
  }

  /** Throws what Spark throws for an operation that a table lacks. */
  public static RuntimeException undeclared(String source, String operation) {
    Map<String, String> parameters =
        Map.of("tableName", "`" + source + "`", "operation", operation);
    return rethrow(
        new AnalysisException("UNSUPPORTED_FEATURE.TABLE_OPERATION", Scala.map(parameters)));
  }

  /**
   * Throws any exception as it is. Scala code neither declares checked ones nor expects them
   * wrapped.
   */
  @SuppressWarnings("unchecked")
  public static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
    throw (T) thrown;
  }
}
