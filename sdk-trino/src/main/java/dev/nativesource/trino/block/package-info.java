/** Copies between Arrow's vectors and Trino's blocks, a column at a time. */
@NullMarked
package dev.nativesource.trino.block;

import org.jspecify.annotations.NullMarked;
