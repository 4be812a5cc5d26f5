/** Writes exactly once. */
@NullMarked
package dev.nativesource.flink.sink;

import org.jspecify.annotations.NullMarked;
