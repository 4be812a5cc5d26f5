/**
 * How the API reaches a library. It is shaped like the six C functions, and carries message bytes
 * and batches in the library's own encodings. Applications and engines do not use it.
 */
@NullMarked
package dev.nativesource.spi;

import org.jspecify.annotations.NullMarked;
