package dev.nativesource.spark.vector;

import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * The vectors behind a view. Their reader owns them, and refills them for its next batch.
 *
 * @param dictionary the values, if the vector holds indices
 */
public record ArrowColumn(FieldVector vector, @Nullable FieldVector dictionary) {}
