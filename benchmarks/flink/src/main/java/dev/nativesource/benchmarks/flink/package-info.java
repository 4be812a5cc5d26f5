/** The Flink connector beside the one that Flink has for Parquet. */
@NullMarked
package dev.nativesource.benchmarks.flink;

import org.jspecify.annotations.NullMarked;
