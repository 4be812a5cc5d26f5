package dev.nativesource.spark.version;

import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.VariantVal;

/** Collations and variants. */
public final class Values {
  @SuppressWarnings("ArrayRecordComponent") // Nothing compares these.
  public record Variant(byte[] metadata, byte[] value) {}

  private Values() {}

  public static DataType string(String collation) {
    return StringType.apply(collation);
  }

  public static String collation(StringType type) {
    return type.collationName();
  }

  public static Variant variant(SpecializedGetters row, int ordinal) {
    VariantVal variant = row.getVariant(ordinal);
    return new Variant(variant.getMetadata(), variant.getValue());
  }

  public static boolean canPartitionOn(DataType type) {
    return PartitioningUtils.canPartitionOn(type);
  }
}
