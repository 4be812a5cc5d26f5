/**
 * Gives the keys of joins to the native file scans whose other rows could not reach the result. The
 * joins stay as they are, so a library may drop any number of those rows, or none.
 */
@NullMarked
package dev.nativesource.spark.join;

import org.jspecify.annotations.NullMarked;
