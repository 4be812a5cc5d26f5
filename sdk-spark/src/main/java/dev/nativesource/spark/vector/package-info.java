/** Spark's column vectors over the addresses of Arrow buffers. */
@NullMarked
package dev.nativesource.spark.vector;

import org.jspecify.annotations.NullMarked;
