/**
 * Reads partitions: from the library's batches to exactly the rows and columns of an Arrow reader.
 */
@NullMarked
package dev.nativesource.internal.read;

import org.jspecify.annotations.NullMarked;
