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
 * @param hinted whether the library was given filters or keys, and so may leave out rows
 */
record StandInReads(FileReads library, boolean hinted, SparkReads spark)
    implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
  /** Spark passes batches through an iterator of rows, and closes it. */
  @Override
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> apply(PartitionedFile file) {
    return (Iterator<InternalRow>) (Iterator<?>) new Relay(this, file);
  }
}
