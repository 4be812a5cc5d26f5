package dev.nativesource.spark.version;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;

/** Spark 3.5 has no geometries or geographies, so nothing calls these. */
@SuppressWarnings("DoNotCallSuggester") // The shared source names what only Spark 4 reaches.
public final class Shapes {
  private Shapes() {}

  static boolean isShape(DataType type) {
    return false;
  }

  public static DataType type(String crs, boolean spherical) {
    throw new UnsupportedOperationException();
  }

  public static Optional<String> crs(DataType type) {
    throw new UnsupportedOperationException();
  }

  public static byte[] fromWkb(DataType type, byte[] wkb) {
    throw new UnsupportedOperationException();
  }

  public static byte[] toWkb(SpecializedGetters row, int ordinal) {
    throw new UnsupportedOperationException();
  }
}
