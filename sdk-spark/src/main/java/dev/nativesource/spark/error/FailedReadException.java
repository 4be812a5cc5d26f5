package dev.nativesource.spark.error;

import dev.nativesource.spark.version.Scala;
import java.io.File;
import java.io.Serial;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.SparkThrowableHelper;
import org.apache.spark.sql.execution.QueryExecutionException;
import org.apache.spark.sql.types.StructType;

/**
 * Spark's condition for a file that cannot be read, where no file scan of Spark's is there to raise
 * it. PySpark shows no causes, so the message ends with the library's.
 */
@SuppressWarnings("MissingOverride") // Spark 3.5 lacks getCondition.
public final class FailedReadException extends QueryExecutionException implements SparkThrowable {
  @Serial private static final long serialVersionUID = 1;

  private static final String CONDITION = "FAILED_READ_FILE";

  private final String condition;
  private final Map<String, String> parameters;

  private FailedReadException(String kind, Map<String, String> parameters, FileError error) {
    super(
        SparkThrowableHelper.getMessage(CONDITION + "." + kind, Scala.map(parameters))
            + "\n"
            + error.failure().reason(),
        error.failure());
    this.condition = CONDITION + "." + kind;
    this.parameters = parameters;
  }

  /** Returns the library's own failure on Spark 3.5, which lacks the condition. */
  public static Exception of(FileError error, StructType columns) {
    if (SparkThrowableHelper.getSqlState(CONDITION) == null) {
      return error.failure();
    }
    return error
        .mismatch(columns)
        .map(
            mismatch ->
                new FailedReadException(
                    "PARQUET_COLUMN_DATA_TYPE_MISMATCH",
                    Map.of(
                        "path", error.file(),
                        "column", mismatch.getColumn(),
                        "expectedType", mismatch.getLogicalType(),
                        "actualType", mismatch.getPhysicalType()),
                    error))
        .orElseGet(
            () ->
                new FailedReadException(
                    isMissing(error) ? "FILE_NOT_EXIST" : "NO_HINT",
                    Map.of("path", error.file()),
                    error));
  }

  /** The host knows why a remote file failed. A library opens a local one itself. */
  private static boolean isMissing(FileError error) {
    return error.file().startsWith("/")
        ? !new File(error.file()).exists()
        : Stream.<Throwable>iterate(error.failure(), Objects::nonNull, Throwable::getCause)
            .anyMatch(NoSuchFileException.class::isInstance);
  }

  public String getCondition() {
    return condition;
  }

  @Override
  @SuppressWarnings("deprecation")
  public String getErrorClass() {
    return condition;
  }

  @Override
  public Map<String, String> getMessageParameters() {
    return parameters;
  }
}
