package dev.nativesource.spark.version;

import org.apache.spark.sql.connector.read.HasPartitionStatistics;

/** A partition that knows its size. */
public interface SizedPartition extends HasPartitionStatistics {}
