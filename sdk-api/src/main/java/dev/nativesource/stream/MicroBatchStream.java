package dev.nativesource.stream;

import dev.nativesource.scan.Partition;
import dev.nativesource.schema.SourceSchema;
import java.util.List;

/**
 * A source that grows, read one range of offsets at a time. The caller owns it and closes it.
 * Thread-safe.
 */
public interface MicroBatchStream extends AutoCloseable {
  /** Returns the columns of its partitions. */
  SourceSchema schema();

  /** Returns where a query without a checkpoint starts. Store it, as the answer may change. */
  Offset initialOffset();

  /** Returns the end of the data that is there now. */
  Offset latestOffset();

  /**
   * Returns the last offset up to {@code end} with at most {@code maxRows} rows after {@code
   * start}. If there is none, it is the first after {@code start}, so a stream always advances. The
   * source must declare {@code ADMISSION_CONTROL}.
   */
  Offset limit(Offset start, Offset end, long maxRows);

  /**
   * Plans the rows after {@code start}, up to and including {@code end}. The same range always
   * gives the same rows. The partitions outlive this stream.
   */
  List<Partition> planPartitions(Offset start, Offset end);

  /** Tells the source that rows up to this offset will not be asked for again. */
  void commit(Offset end);

  @Override
  void close();
}
