/** Programs that read a native source. */
@NullMarked
package dev.nativesource.samples;

import org.jspecify.annotations.NullMarked;
