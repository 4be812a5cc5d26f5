package dev.nativesource.spark.file;

import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Values;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.util.Try;

/**
 * The types of the columns that come from {@code key=value} directories. Spark infers 2134 from
 * {@code zip=02134}, and prefers what it infers to the type that the files have for that column.
 *
 * @param given the columns whose types are not inferred
 */
record DirectoryTypes(
    HadoopFsRelation relation, PartitioningAwareFileIndex index, StructType given) {
  /** Returns the columns that Spark has inferred wrongly, with their right types. */
  StructType corrections() {
    var corrections = new StructType();
    StructField[] columns = relation.partitionSchema().fields();
    for (int i = 0; i < columns.length; i++) {
      StructField column = columns[i];
      if (find(given, column.name()) == null) {
        DataType type = typeOf(column, columns.length - 1 - i);
        if (!type.equals(column.dataType())) {
          corrections = corrections.add(column.name(), type);
        }
      }
    }
    return corrections;
  }

  private DataType typeOf(StructField inferred, int height) {
    Stream<String> texts =
        Scala.asJava(index.partitionSpec().partitions()).stream()
            .map(partition -> text(partition.path(), height))
            .filter(text -> !text.equals(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()));
    StructField stored = find(relation.dataSchema(), inferred.name());
    if (stored != null && Values.canPartitionOn(stored.dataType())) {
      if (!stored.dataType().equals(inferred.dataType())) {
        texts.forEach(text -> checkFits(text, stored));
      }
      return stored.dataType();
    }
    return inferred.dataType() instanceof NumericType && !texts.allMatch(DirectoryTypes::printsBack)
        ? DataTypes.StringType
        : inferred.dataType();
  }

  /** Spark would wrap a small integer around, and without ANSI mode make a null of a bad date. */
  private static void checkFits(String text, StructField column) {
    DataType type = column.dataType();
    Object value =
        Try.apply(() -> PartitioningUtils.castPartValueToDesiredType(type, text, ZoneOffset.UTC))
            .getOrElse(() -> null);
    if (value == null
        || (type instanceof IntegralType && ((Number) value).longValue() != Long.parseLong(text))) {
      throw NativeSparkException.raise(
          "Column %s is %s in the files, but the directory %1$s=%3$s is not. Give its type in a schema"
              .formatted(column.name(), type.catalogString(), text));
    }
  }

  private @Nullable StructField find(StructType columns, String name) {
    var equal = relation.sparkSession().sessionState().conf().resolver();
    return Stream.of(columns.fields())
        .filter(column -> (Boolean) equal.apply(column.name(), name))
        .findFirst()
        .orElse(null);
  }

  /** Returns the value of the {@code key=value} directory that has so many others below it. */
  private static String text(Path directory, int height) {
    return Stream.iterate(directory, Objects::nonNull, Path::getParent)
        .map(Path::getName)
        .filter(name -> name.contains("="))
        .skip(height)
        .map(name -> name.substring(name.indexOf('=') + 1))
        .findFirst()
        .orElseThrow();
  }

  /** Two digits pass as well, because months, days and hours are written so. */
  private static boolean printsBack(String text) {
    if (text.matches("[0-9]{2}|0|-?[1-9][0-9]*")) {
      return true;
    }
    try {
      // Spark takes a whole number with an exponent for a decimal, which prints without one.
      return Double.toString(Double.parseDouble(text)).equals(text)
          && (!text.contains("E") || new BigDecimal(text).scale() > 0);
    } catch (NumberFormatException e) {
      return false;
    }
  }
}
