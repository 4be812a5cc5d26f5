package dev.nativesource.spark.version;

import java.util.OptionalLong;
import org.apache.spark.sql.connector.read.InputPartition;

/** A partition that knows its size. Spark 3.5 never asks. */
public interface SizedPartition extends InputPartition {
  OptionalLong sizeInBytes();

  OptionalLong numRows();

  OptionalLong filesCount();
}
