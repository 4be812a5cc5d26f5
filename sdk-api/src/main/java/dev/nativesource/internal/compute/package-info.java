/** Aggregates and sorts plain batches, in memory that an allocator is charged for. */
@NullMarked
package dev.nativesource.internal.compute;

import org.jspecify.annotations.NullMarked;
