/** Matches columns with Java types once, and then converts each value exactly. */
@NullMarked
package dev.nativesource.internal.value;

import org.jspecify.annotations.NullMarked;
