/** The failures of native sources, as Spark's error conditions. */
@NullMarked
package dev.nativesource.spark.error;

import org.jspecify.annotations.NullMarked;
