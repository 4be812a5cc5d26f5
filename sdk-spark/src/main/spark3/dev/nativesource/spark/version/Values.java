package dev.nativesource.spark.version;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/** Spark 3.5 has no collations and no variants. */
@SuppressWarnings("DoNotCallSuggester") // The shared source names what only Spark 4 reaches.
public final class Values {
  @SuppressWarnings("ArrayRecordComponent") // Nothing compares these.
  public record Variant(byte[] metadata, byte[] value) {}

  private Values() {}

  /** Any text is a plain string, which compares by its bytes. */
  public static DataType string(String collation) {
    return DataTypes.StringType;
  }

  public static String collation(StringType type) {
    return "UTF8_BINARY";
  }

  public static Variant variant(SpecializedGetters row, int ordinal) {
    throw new UnsupportedOperationException();
  }

  public static boolean canPartitionOn(DataType type) {
    return type instanceof org.apache.spark.sql.types.AtomicType;
  }
}
