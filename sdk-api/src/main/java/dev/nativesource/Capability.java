package dev.nativesource;

/** An operation that a source declares. */
public enum Capability {
  BATCH_READ,
  MICRO_BATCH_READ,
  BATCH_WRITE,
  STREAMING_WRITE,
  /** A write may replace the existing data. */
  TRUNCATE
}
