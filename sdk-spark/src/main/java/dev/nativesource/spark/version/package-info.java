/**
 * All that differs between the Sparks that the adapter runs on, and the uses of Spark's internals
 * that the connector needs.
 *
 * <p>What differs between 3.5 and 4.x has a class of the same name in {@code src/main/spark3} and
 * in {@code src/main/spark4}. One binary serves all of 4.x, so what differs within it is reached
 * through {@link dev.nativesource.spark.version.Members}, or marked {@link
 * dev.nativesource.spark.version.Since}.
 */
@NullMarked
package dev.nativesource.spark.version;

import org.jspecify.annotations.NullMarked;
