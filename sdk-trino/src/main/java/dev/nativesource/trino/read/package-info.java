/** Scans: their pushdown, splits and pages. */
@NullMarked
package dev.nativesource.trino.read;

import org.jspecify.annotations.NullMarked;
