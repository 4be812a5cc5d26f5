package dev.nativesource.spark.version;

import dev.nativesource.spark.SparkVersion;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.spark.sql.types.DataType;

/**
 * Knows the types that only some Sparks have by their names, since their classes may be missing.
 */
public final class NewerTypes {
  private NewerTypes() {}

  public static Optional<DataType> variant() {
    return since(4, 0, "variant");
  }

  public static boolean isVariant(DataType type) {
    return type.getClass().getName().startsWith("org.apache.spark.sql.types.VariantType");
  }

  public static Optional<DataType> time(int digits) {
    return since(4, digits <= 6 ? 1 : 3, "time(" + digits + ")");
  }

  /** Returns the digits of a second that a time has, and nothing for any other type. */
  public static OptionalInt timeDigits(DataType type) {
    String name = type.typeName();
    return name.startsWith("time(") ? OptionalInt.of(name.charAt(5) - '0') : OptionalInt.empty();
  }

  public static Optional<DataType> nanoseconds(boolean local) {
    return since(4, 3, local ? "timestamp_ntz(9)" : "timestamp_ltz(9)");
  }

  /** Spark 4.1 has the types' names, but holds their values in another way. */
  public static boolean hasShapes() {
    return SparkVersion.isAtLeast(4, 2);
  }

  /** Returns whether {@link Shapes} knows a type. */
  public static boolean isShape(DataType type) {
    return hasShapes() && Shapes.isShape(type);
  }

  private static Optional<DataType> since(int major, int minor, String name) {
    return SparkVersion.isAtLeast(major, minor)
        ? Optional.of(DataType.fromJson('"' + name + '"'))
        : Optional.empty();
  }
}
