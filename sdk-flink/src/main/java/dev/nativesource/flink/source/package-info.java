/** Reads scans and micro-batch streams. */
@NullMarked
package dev.nativesource.flink.source;

import org.jspecify.annotations.NullMarked;
