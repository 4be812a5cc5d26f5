/** Runs libraries in this process, through their C functions and Arrow's C interfaces. */
@NullMarked
package dev.nativesource.ffm;

import org.jspecify.annotations.NullMarked;
