/** Batch reads: scans for applications, and readers and partitions for engines. */
@NullMarked
package dev.nativesource.scan;

import org.jspecify.annotations.NullMarked;
