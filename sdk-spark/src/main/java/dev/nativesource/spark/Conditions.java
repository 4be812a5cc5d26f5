package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.Column;
import dev.nativesource.spark.error.FailedReadException;
import dev.nativesource.spark.error.FileError;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Scala;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.QueryContext;
import org.apache.spark.SparkThrowableHelper;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Raises on the driver what Spark's own sources would raise in a native source's place. The native
 * failure becomes the cause, and stays as it is if Spark has no condition for it.
 */
public final class Conditions {
  private Conditions() {}

  /** Runs work that asks a source for its schema. */
  public static <T> T inferring(SourceCall call, Supplier<T> work) {
    return explained(
        work,
        failure ->
            missingPath(call, failure)
                .or(() -> noSchema(call, failure))
                .orElseGet(() -> inFile(failure, new StructType())));
  }

  /** Runs work that plans a scan of these columns. */
  static <T> T scanning(SourceCall call, StructType columns, Supplier<T> work) {
    return explained(
        () -> withTypes(call, columns, work),
        failure -> missingPath(call, failure).orElseGet(() -> inFile(failure, columns)));
  }

  /** Runs work that fails if the source does not know the type of one of these columns. */
  static <T> T withTypes(SourceCall call, StructType columns, Supplier<T> work) {
    return explained(work, failure -> unknownType(call, columns, failure));
  }

  private static <T> T explained(
      Supplier<T> work, Function<NativeSparkException, Exception> explanation) {
    try {
      return work.get();
    } catch (Exception e) {
      throw Errors.rethrow(
          e instanceof NativeSparkException failure ? explanation.apply(failure) : e);
    }
  }

  /** Returns the failure to throw for a read of these columns, on the driver or in a task. */
  static Exception inFile(NativeSparkException failure, StructType columns) {
    return FileError.in(failure)
        .map(error -> FailedReadException.of(error, columns))
        .orElse(failure);
  }

  private static Exception unknownType(
      SourceCall call, StructType columns, NativeSparkException failure) {
    if (failure.is(ErrorCode.UNSUPPORTED_TYPE)) {
      boolean arrowTypes = call.capabilities().contains(Capability.ARROW_TYPES);
      for (StructField field : columns.fields()) {
        var column = Column.optional(field.name(), SparkTypes.typeFromSpark(field.dataType()));
        if (!(arrowTypes ? column : column.basic()).isSupported()) {
          return unsupportedType(call.name(), field.name(), field.dataType().sql(), failure);
        }
      }
    }
    return failure;
  }

  static AnalysisException unsupportedType(
      String source, String column, String type, NativeSparkException cause) {
    return analysis(
        "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
        Map.of("format", source, "columnName", "`" + column + "`", "columnType", '"' + type + '"'),
        cause);
  }

  private static Optional<Exception> missingPath(SourceCall call, NativeSparkException failure) {
    return lookAtPaths(
        call,
        failure,
        () -> {
          for (List<Path> meanings : Locations.meanings(call)) {
            if (!meanings.isEmpty() && !anyExists(meanings, call.hadoop())) {
              return analysis(
                  "PATH_NOT_FOUND", Map.of("path", meanings.get(0).toString()), failure);
            }
          }
          return null;
        });
  }

  /** The SDK refuses the request of a source that has no schema of its own. */
  private static Optional<Exception> noSchema(SourceCall call, NativeSparkException failure) {
    Exception unable = analysis("UNABLE_TO_INFER_SCHEMA", Map.of("format", call.name()), failure);
    return failure.is(ErrorCode.INVALID_ARGUMENT)
        ? Optional.of(unable)
        : lookAtPaths(call, failure, () -> hasNoData(call) ? unable : null);
  }

  /**
   * A source without its host's files may mean anything by a path, and no message shows a secret.
   */
  private static Optional<Exception> lookAtPaths(
      SourceCall call, NativeSparkException failure, Callable<@Nullable Exception> look) {
    try {
      return failure.is(ErrorCode.SOURCE_FAILED)
              && call.capabilities().contains(Capability.HOST_FILES)
              && !call.errors().secrets().containsKey(Provider.PATH)
              && !call.errors().secrets().containsKey(Locations.PATHS)
          ? Optional.ofNullable(look.call())
          : Optional.empty();
    } catch (Exception unknown) {
      // The source does not even open, or its store is out of reach. The failure says so.
      return Optional.empty();
    }
  }

  private static boolean anyExists(List<Path> paths, Configuration hadoop) throws IOException {
    for (Path path : paths) {
      if (path.getFileSystem(hadoop).exists(path)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasNoData(SourceCall call) throws IOException {
    List<Path> paths = Locations.of(call);
    for (Path path : paths) {
      FileSystem system = path.getFileSystem(call.hadoop());
      if (system.exists(path) && hasData(system, system.getFileStatus(path))) {
        return false;
      }
    }
    return !paths.isEmpty();
  }

  private static boolean hasData(FileSystem system, FileStatus entry) throws IOException {
    if (!entry.isDirectory()) {
      return true;
    }
    for (FileStatus child : system.listStatus(entry.getPath())) {
      boolean hidden = child.getPath().getName().matches("\\..*|_[^=]*");
      if (!hidden && hasData(system, child)) {
        return true;
      }
    }
    return false;
  }

  /** PySpark shows no causes, so the message ends with the native one. */
  private static AnalysisException analysis(
      String condition, Map<String, String> parameters, NativeSparkException cause) {
    var named = Scala.map(parameters);
    return new AnalysisException(
        SparkThrowableHelper.getMessage(condition, named) + "\n" + cause.reason(),
        Option.empty(),
        Option.empty(),
        Option.apply(cause),
        Option.apply(condition),
        named,
        new QueryContext[0]);
  }
}
