/** A library's metrics in Spark's SQL tab. */
@NullMarked
package dev.nativesource.spark.metric;

import org.jspecify.annotations.NullMarked;
