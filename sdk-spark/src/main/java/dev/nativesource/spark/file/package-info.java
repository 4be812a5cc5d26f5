/**
 * Native sources as Spark file formats. Spark lists, splits, names and commits files, and the
 * library decodes or encodes one at a time.
 */
@NullMarked
package dev.nativesource.spark.file;

import org.jspecify.annotations.NullMarked;
