package dev.nativesource.spark;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.version.NewerTypes;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.DataType;

/** Converts the types that Spark has beyond the basic ones. Only some libraries know them. */
final class ExtendedTypes {
  private static final ColumnType VARIANT_STORAGE =
      new ColumnType.Struct(
          List.of(
              Column.required("metadata", ColumnType.BINARY),
              Column.required("value", ColumnType.BINARY)));

  private ExtendedTypes() {}

  static Optional<DataType> toSpark(ColumnType type) {
    if (type instanceof ColumnType.Extension extension) {
      return isVariant(extension) ? NewerTypes.variant() : SpatialTypes.toSpark(extension);
    } else if (!(type instanceof ColumnType.Arrow)) {
      return Optional.empty();
    } else if (type.arrowType() instanceof ArrowType.Time time) {
      int digits =
          switch (time.getUnit()) {
            case SECOND -> 0;
            case MILLISECOND -> 3;
            case MICROSECOND -> 6;
            case NANOSECOND -> 9;
          };
      return NewerTypes.time(digits);
    } else if (type.arrowType() instanceof ArrowType.Timestamp timestamp
        && timestamp.getUnit() == TimeUnit.NANOSECOND) {
      return NewerTypes.nanoseconds(/* local= */ timestamp.getTimezone() == null);
    }
    return Optional.empty();
  }

  /** A variant with any other field is shredded, and its value is not all there is. */
  private static boolean isVariant(ColumnType.Extension type) {
    return type.name().equals(ColumnType.Extension.VARIANT)
        && type.storage() instanceof ColumnType.Struct struct
        && struct.fields().stream().allMatch(field -> field.type().equals(ColumnType.BINARY))
        && struct.fields().stream()
            .map(Column::name)
            .sorted()
            .toList()
            .equals(List.of("metadata", "value"));
  }

  static ColumnType fromSpark(DataType type) {
    if (NewerTypes.isVariant(type)) {
      return new ColumnType.Extension(ColumnType.Extension.VARIANT, "", VARIANT_STORAGE);
    } else if (NewerTypes.timeDigits(type).isPresent()) {
      // Spark's own Parquet has no coarser unit either.
      TimeUnit unit =
          NewerTypes.timeDigits(type).getAsInt() <= 6 ? TimeUnit.MICROSECOND : TimeUnit.NANOSECOND;
      return ColumnType.of(new ArrowType.Time(unit, Long.SIZE));
    } else if (type.typeName().startsWith("timestamp_ntz(")) {
      return ColumnType.of(new ArrowType.Timestamp(TimeUnit.NANOSECOND, null));
    } else if (type.typeName().startsWith("timestamp_ltz(")) {
      return ColumnType.of(new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC"));
    }
    return SpatialTypes.fromSpark(type);
  }
}
