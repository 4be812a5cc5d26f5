/** native_parquet beside Spark's own Parquet reader and writer. */
@NullMarked
package dev.nativesource.benchmarks.spark.parquet;

import org.jspecify.annotations.NullMarked;
