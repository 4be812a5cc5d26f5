/** Hadoop's file systems, as a library reaches them through its host. */
@NullMarked
package dev.nativesource.spark.hadoop;

import org.jspecify.annotations.NullMarked;
