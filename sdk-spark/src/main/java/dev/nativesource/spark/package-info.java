/**
 * Native sources as Spark tables. Spark finds these classes itself, and applications name none of
 * them.
 */
@NullMarked
package dev.nativesource.spark;

import org.jspecify.annotations.NullMarked;
