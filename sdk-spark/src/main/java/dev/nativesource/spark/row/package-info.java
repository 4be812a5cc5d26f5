/** Writes Spark's rows straight into Arrow buffers. */
@NullMarked
package dev.nativesource.spark.row;

import org.jspecify.annotations.NullMarked;
