/** The entry point, {@link dev.nativesource.NativeSource}, and what all of its handles share. */
@NullMarked
package dev.nativesource;

import org.jspecify.annotations.NullMarked;
