/** Ordinary Java values and records, read from Arrow vectors and written to them. */
@NullMarked
package dev.nativesource.value;

import org.jspecify.annotations.NullMarked;
