/** Negotiates scans and plans their partitions. */
@NullMarked
package dev.nativesource.internal.scan;

import org.jspecify.annotations.NullMarked;
