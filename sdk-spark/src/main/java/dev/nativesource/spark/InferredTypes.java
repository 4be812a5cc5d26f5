package dev.nativesource.spark;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.version.NewerTypes;
import dev.nativesource.spark.version.SessionConf;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Chooses the Spark type of each column that a source infers: its own if the session has that
 * enabled, or else its basic form, or else an {@link Unreadable} stand-in.
 */
public final class InferredTypes {
  private static final String SHAPES_ENABLED = "spark.sql.geospatial.enabled";
  private static final String TIME_ENABLED = "spark.sql.timeType.enabled";
  private static final String NANOSECONDS_ENABLED = "spark.sql.timestampNanosTypes.enabled";

  private InferredTypes() {}

  public static StructType of(SourceSchema schema) {
    return of(schema.columns());
  }

  private static StructType of(List<Column> columns) {
    return new StructType(columns.stream().map(InferredTypes::of).toArray(StructField[]::new));
  }

  private static StructField of(Column column) {
    return DataTypes.createStructField(column.name(), of(column.type()), column.nullable());
  }

  private static DataType of(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return of(struct.fields());
    } else if (type instanceof ColumnType.Array array) {
      return new ArrayType(of(array.element()), array.containsNull());
    } else if (type instanceof ColumnType.Map map) {
      return new MapType(of(map.key()), of(map.value()), map.valueContainsNull());
    } else if (type instanceof ColumnType.Arrow list && !list.children().isEmpty()) {
      Column element = list.children().get(0);
      return new ArrayType(of(element.type()), element.nullable());
    }
    Optional<DataType> own = isEnabled(type) ? ExtendedTypes.toSpark(type) : Optional.empty();
    if (own.isPresent()) {
      return own.get();
    }
    if (type instanceof ColumnType.Extension extension) {
      return extension.name().equals(ColumnType.Extension.VARIANT)
          ? Unreadable.standIn(NewerTypes.variant().isPresent() ? "shredded variant" : "variant")
          : of(extension.storage());
    }
    ColumnType basic = type.basic();
    return basic.equals(ColumnType.UNSUPPORTED)
        ? Unreadable.standIn(type.toString())
        : SparkTypes.toSpark(basic);
  }

  private static boolean isEnabled(ColumnType type) {

    if (type instanceof ColumnType.Extension extension) {
      return !extension.name().equals(SpatialTypes.NAME)
          || SessionConf.current().isOn(SHAPES_ENABLED);
    } else if (!(type instanceof ColumnType.Arrow)) {
      return false;
    } else if (type.arrowType() instanceof ArrowType.Time) {
      return SessionConf.current().isOn(TIME_ENABLED);
    }
    return SessionConf.current().isOn(NANOSECONDS_ENABLED);
  }

  /** Says what to do about a column that got a stand-in for the type of this name. */
  static String remedy(String type) {
    String others = "Select only the other columns";
    if (!type.startsWith("time(") || NewerTypes.time(0).isEmpty()) {
      return others;
    }
    String enable = others + ", or set " + TIME_ENABLED + " to true and ";
    return type.equals("time(9)") && NewerTypes.time(9).isEmpty()
        ? enable + "give a schema with TIME(6)"
        : enable + "load the source or create its table again";
  }
}
