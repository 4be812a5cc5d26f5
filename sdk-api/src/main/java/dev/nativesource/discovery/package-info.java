/** Finds the library that provides a source. */
@NullMarked
package dev.nativesource.discovery;

import org.jspecify.annotations.NullMarked;
