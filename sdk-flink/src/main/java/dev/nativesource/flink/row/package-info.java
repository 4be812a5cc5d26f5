/** Converts types and rows between Flink and Arrow. */
@NullMarked
package dev.nativesource.flink.row;

import org.jspecify.annotations.NullMarked;
