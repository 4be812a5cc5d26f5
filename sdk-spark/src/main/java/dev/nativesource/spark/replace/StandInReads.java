package dev.nativesource.spark.replace;

import dev.nativesource.spark.file.FileReads;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.Function1;
import scala.collection.Iterator;

/**
 * What the tasks of a replaced scan open their files with.
 *
 * @param hinted whether the library was given filters, and so may leave out rows
 * @param filtered Spark's reader, as the scan would have had it
 * @param unfiltered Spark's reader of every row, which can be counted up to where the library was
 */
record StandInReads(
    FileReads library,
    boolean hinted,
    Function1<PartitionedFile, Iterator<InternalRow>> filtered,
    Function1<PartitionedFile, Iterator<InternalRow>> unfiltered)
    implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
  /** Spark passes batches through an iterator of rows, and closes it. */
  @Override
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> apply(PartitionedFile file) {
    return (Iterator<InternalRow>) (Iterator<?>) new Relay(this, file);
  }
}
