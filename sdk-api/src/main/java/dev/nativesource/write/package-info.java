/** Writes: a coordinator that commits, and task writers that take the rows. */
@NullMarked
package dev.nativesource.write;

import org.jspecify.annotations.NullMarked;
