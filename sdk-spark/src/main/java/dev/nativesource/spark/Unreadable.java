package dev.nativesource.spark;

import dev.nativesource.spark.error.NativeSparkException;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Stands in a schema for a type that Spark cannot represent, so that the other columns can be read.
 *
 * <p>The stand-in is a struct of one field, whose name tells the real type. Unlike a field's
 * metadata, that survives catalogs, DDL, merging and pruning. Unlike {@code void}, it gives the
 * optimizer no reason to take the values for null.
 */
public final class Unreadable {
  private static final String PREFIX = "unreadable: ";

  private Unreadable() {}

  static DataType standIn(String type) {
    return new StructType().add(PREFIX + type, DataTypes.BinaryType);
  }

  /** Returns the name of the real type, if this is a stand-in. */
  static Optional<String> realType(DataType type) {
    return type instanceof StructType struct
            && struct.size() > 0
            && struct.fields()[0].name().startsWith(PREFIX)
        ? Optional.of(struct.fields()[0].name().substring(PREFIX.length()))
        : Optional.empty();
  }

  /** Returns whether a type is a stand-in, or has one at any depth. */
  public static boolean isIn(DataType type) {
    return type.existsRecursively(part -> realType(part).isPresent());
  }

  /** Fails with the name of the first column or field that is a stand-in. */
  public static void refuse(String source, String action, StructType columns) {
    for (StructField column : columns.fields()) {
      if (isIn(column.dataType())) {
        refuse(source, action, column.name(), column.dataType());
      }
    }
  }

  private static void refuse(String source, String action, String column, DataType type) {
    Optional<String> real = realType(type);
    if (real.isPresent()) {
      var cause =
          new NativeSparkException(
              "%s cannot %s column %s, because Spark cannot represent its type: %s. %s"
                  .formatted(source, action, column, real.get(), InferredTypes.remedy(real.get())));
      throw Errors.rethrow(Conditions.unsupportedType(source, column, real.get(), cause));
    } else if (type instanceof ArrayType array) {
      refuse(source, action, column, array.elementType());
    } else if (type instanceof MapType map) {
      refuse(source, action, column, map.keyType());
      refuse(source, action, column, map.valueType());
    } else if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        refuse(source, action, column + "." + field.name(), field.dataType());
      }
    }
  }
}
