package dev.nativesource;

/** What a source declares that it can do. */
public enum Capability {
  BATCH_READ,
  MICRO_BATCH_READ,
  BATCH_WRITE,
  STREAMING_WRITE,
  /** A write may replace the existing data. */
  TRUNCATE,
  /** It may know the size of a scan. */
  STATISTICS,
  /** It asks to be trusted with the predicates that it applies completely. */
  EXACT_FILTERS,
  /** Its stream can be cut into micro-batches of a given number of rows. */
  ADMISSION_CONTROL,
  /** It decodes files that the host names. */
  FILE_READ,
  /** It encodes files that the host names. */
  FILE_WRITE,
  /** It knows every Arrow type and the metadata of fields, and not only the basic types. */
  ARROW_TYPES,
  /** A write may name columns to partition by. */
  PARTITIONED_WRITE,
  /** It reaches files through the host's {@link dev.nativesource.io.FileIO}. */
  HOST_FILES,
  /** It lists tables, and opens them. */
  CATALOG,
  /** It may leave out the fields of structs that a scan does not need. */
  NESTED_FIELDS,
  /** It may send partial aggregates in place of rows. */
  AGGREGATES,
  /** It may leave out rows that are not among the first of an order. */
  TOP_N,
  /** Its partitions take filters that arrive after planning. */
  RUNTIME_FILTERS,
  /** It may know the sizes, hosts, key values and order of its partitions. */
  PARTITION_ATTRIBUTES,
  /** It names its secret options, and keeps their values out of all that is stored. */
  SECRETS
}
