/**
 * Lets a library stand in for one of Spark's own file formats. Only the physical plan changes, so
 * the catalog, schema inference, listing and the keys of cached data remain Spark's.
 */
@NullMarked
package dev.nativesource.spark.replace;

import org.jspecify.annotations.NullMarked;
