package dev.nativesource.check;

import java.util.Locale;

/** One thing that a library must get right. They run in this order. */
public enum Check {
  /** The library loads, and exports the functions of the contract. */
  SYMBOLS,
  /** It has version 1 of the contract. */
  ABI_VERSION,
  /** A failure has a text, which belongs to the thread that made the call. */
  ERROR_TEXTS,
  /** The source opens with its options, and declares something that it can do. */
  OPEN,
  /** Listed tables are found and open, and no others are. */
  CATALOG,
  /** Its schema is well-formed. */
  SCHEMA,
  /** With Arrow's types, a reply also has the basic form of the same columns. */
  ARROW_SCHEMA,
  /** Every value of every batch is sound, and agrees with the schema. */
  BATCHES,
  /** A partition, and a whole scan, give the same rows a second time. */
  REREAD,
  /** Partitions give their rows when several readers are open at once. */
  CONCURRENT_READS,
  /** Partitions give their rows in a process that did not plan them. */
  FRESH_PROCESS,
  /** Handles close in any order and from any thread, and batches outlive them. */
  HANDLES,
  /** Fields from a later version of the messages change nothing. */
  UNKNOWN_FIELDS,
  /** It takes up only extensions that the host offers. */
  EXTENSIONS,
  /**
   * A host without extensions gets the same rows in their basic form, and no slices or encodings.
   */
  VERSION_1_HOST,
  /** Pruning gives the columns that it claims, with their values. */
  PROJECTIONS,
  /** A limit leaves enough rows, and one that is applied is kept. */
  LIMITS,
  /** No predicate loses a row, and a complete one lets no other row through. */
  PREDICATES,
  /** A trusted predicate holds when its columns are pruned, and before a limit. */
  EXACT_FILTERS,
  /** Structs without some of their fields have the same values in the others. */
  NESTED_FIELDS,
  /** Partial rows add up to the counts, bounds and sums of each group. */
  AGGREGATES,
  /** An order with a limit leaves the rows that sort first. */
  TOP_N,
  /** No runtime filter loses a row that passes it. */
  RUNTIME_FILTERS,
  /** Each partition has the key values and the order that are claimed for it. */
  PARTITION_LAYOUT,
  /** The values of secret options are in nothing that a host stores or cannot redact. */
  SECRETS,
  /** Asking for estimates changes no row. */
  STATISTICS,
  /** Reported metrics are declared and never shrink, and asking for them changes no row. */
  METRICS,
  /** A range of offsets gives the same rows each time, also after a restart. */
  STREAM_REPLAY,
  /** A stream that is cut to size advances, keeps to that size, and gives each row once. */
  ADMISSION_CONTROL,
  /** Ranges that cover a file give each of its rows once. */
  FILE_RANGES,
  /** A file gives exactly the requested columns, and no hint loses a row. */
  FILE_HINTS,
  /** A location gives the rows of a local path, or the host's error, and no file stays open. */
  HOST_READS,
  /** The scratch destination opens, and holds no rows. */
  SCRATCH,
  /** A commit adds the rows of exactly its attempts, and none shows before it. */
  APPEND,
  /** An aborted write adds nothing. */
  ABORT,
  /** An overwrite replaces the data in its commit, and never earlier. */
  OVERWRITE,
  /** A second commit of an epoch changes nothing, also after a restart. */
  EPOCHS,
  /** A file is whole after its commit, and gone after an abort. */
  FILE_WRITES,
  /** A file reaches a location through the host, and only if it is whole and committed. */
  HOST_WRITES,
  /** New threads can use the library after the thread that loaded it has ended. */
  THREADS;

  /** Returns the name that the command line uses, such as {@code exact-filters}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
