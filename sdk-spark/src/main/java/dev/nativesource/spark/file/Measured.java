package dev.nativesource.spark.file;

import org.jspecify.annotations.Nullable;

/** A file format whose instance can belong to one scan or write, whose metrics it then has. */
public interface Measured {
  /** Returns null for an instance that a relation's queries share. */
  @Nullable Accumulators metrics();
}
