package dev.nativesource.spark.error;

import dev.nativesource.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.datasources.SchemaColumnConvertNotSupportedException;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * An error in the form that the contract sets for a file that cannot be read.
 *
 * @param detail what follows the file's name
 */
public record FileError(NativeSparkException failure, String file, String detail) {
  private static final Pattern START =
      Pattern.compile(": cannot read ((?:[A-Za-z][A-Za-z0-9+.-]*:)?/.*?): ");
  private static final String EXPECTED = "expected ";
  private static final String FOUND = " but the file has ";

  public static Optional<FileError> in(NativeSparkException failure) {
    if (!failure.is(ErrorCode.SOURCE_FAILED) && !failure.is(ErrorCode.FILE_ACCESS_FAILED)) {
      return Optional.empty();
    }
    Optional<MatchResult> start = START.matcher(failure.reason()).results().findFirst();
    return start.map(
        it -> new FileError(failure, it.group(1), failure.reason().substring(it.end())));
  }

  /** Returns what Spark's reader throws, if the error is that one of these has another type. */
  public Optional<SchemaColumnConvertNotSupportedException> mismatch(StructType columns) {
    return mismatch(List.of(), columns, detail);
  }

  private Optional<SchemaColumnConvertNotSupportedException> mismatch(
      List<String> path, DataType type, String text) {
    if (!path.isEmpty() && text.startsWith(EXPECTED) && text.contains(FOUND)) {
      String found = text.substring(text.lastIndexOf(FOUND) + FOUND.length());
      var mismatch =
          new SchemaColumnConvertNotSupportedException(
              path.toString(), found, type.catalogString());
      mismatch.initCause(failure);
      return Optional.of(mismatch);
    }
    for (StructField field : fields(type).toList()) {
      String step = (path.isEmpty() ? "column '" : "field '") + field.name() + "': ";
      if (text.startsWith(step)) {
        List<String> longer = new ArrayList<>(path);
        longer.add(field.name());
        return mismatch(longer, field.dataType(), text.substring(step.length()));
      }
    }
    return Optional.empty();
  }

  private static Stream<StructField> fields(DataType type) {
    if (type instanceof ArrayType array) {
      return fields(array.elementType());
    } else if (type instanceof MapType map) {
      return Stream.concat(fields(map.keyType()), fields(map.valueType()));
    }
    return type instanceof StructType struct ? Stream.of(struct.fields()) : Stream.empty();
  }
}
