/** Reads, checks and extracts packages. */
@NullMarked
package dev.nativesource.internal.packaging;

import org.jspecify.annotations.NullMarked;
