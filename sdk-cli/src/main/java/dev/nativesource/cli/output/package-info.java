/** Writes rows in the formats that {@code read} offers. */
@NullMarked
package dev.nativesource.cli.output;

import org.jspecify.annotations.NullMarked;
