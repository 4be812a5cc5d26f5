package dev.nativesource.spark;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.RuntimeFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Collects the keys of a join, as Spark holds them, for one runtime filter. Not thread-safe. */
public final class SparkKeys {
  private static final List<DataType> BINARIES =
      List.of(DataTypes.StringType, DataTypes.BinaryType);
  private static final List<DataType> INTEGERS =
      List.of(
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType);

  private final DataType type;
  private final LongStream.Builder integers = LongStream.builder();
  private final List<byte[]> binaries = new ArrayList<>();
  private long bytes;

  public SparkKeys(DataType type) {
    this.type = type;
  }

  /** Returns whether Spark's values of a type are equal exactly when a library's are. */
  public static boolean supports(DataType type) {
    return INTEGERS.contains(type)
        || BINARIES.contains(type)
        || (type instanceof DecimalType decimal
            && decimal.precision() <= Decimal.MAX_LONG_DIGITS());
  }

  /** Passes over a null, which matches nothing. */
  public void add(@Nullable Object value) {
    if (value instanceof Number number) {
      integers.add(number.longValue());
    } else if (value instanceof Decimal decimal) {
      int scale = ((DecimalType) type).scale();
      integers.add(decimal.toJavaBigDecimal().movePointRight(scale).longValueExact());
    } else if (value != null) {
      byte[] binary = value instanceof UTF8String text ? text.getBytes() : (byte[]) value;
      binaries.add(binary);
      bytes += binary.length;
    }
    bytes += Long.BYTES;
  }

  /** Returns about how much memory the keys take. */
  public long bytes() {
    return bytes;
  }

  public RuntimeFilter toFilter(ColumnReference column) {
    return BINARIES.contains(type)
        ? RuntimeFilter.keys(column, binaries)
        : RuntimeFilter.keys(column, integers.build().toArray());
  }
}
