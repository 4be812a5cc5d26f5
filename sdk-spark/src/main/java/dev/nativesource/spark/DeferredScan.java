package dev.nativesource.spark;

import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A scan that asks the library for no statistics, and for its partitions only when it runs. */
record DeferredScan(NativeScan scan) implements Scan {
  @Override
  public StructType readSchema() {
    return scan.readSchema();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return scan.columnarSupportMode();
  }

  @Override
  public Batch toBatch() {
    return scan.toBatch();
  }
}
