/** Lends a {@link dev.nativesource.io.FileIO} to the handles of a library. */
@NullMarked
package dev.nativesource.internal.files;

import org.jspecify.annotations.NullMarked;
