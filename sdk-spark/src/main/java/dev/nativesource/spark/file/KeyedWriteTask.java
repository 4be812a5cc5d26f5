package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Since;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.datasources.DynamicPartitionDataSingleWriter;
import scala.collection.immutable.Map$;

/**
 * Writes one task's sorted rows to partitions and buckets. The writer is Spark's, except that it
 * does not copy each row, value by value, only to leave out the partition columns at its end.
 */
@Since("4.0")
record KeyedWriteTask(WriteJob write)
    implements FlatMapFunction<Iterator<InternalRow>, WriterCommitMessage> {
  /** Returns whether the start of a row, with its bits for nulls, is a row of the files. */
  static boolean suits(List<Attribute> all, List<Attribute> partitions) {
    int kept = all.size() - partitions.size();
    var last = all.stream().skip(kept).map(Attribute::exprId).toList();
    return partitions.stream().map(Attribute::exprId).allMatch(last::contains)
        && UnsafeRow.calculateBitSetWidthInBytes(kept)
            == UnsafeRow.calculateBitSetWidthInBytes(all.size());
  }

  @Override
  public Iterator<WriterCommitMessage> call(Iterator<InternalRow> rows) {
    return write.runTask(
        attempt -> new Files(write, attempt),
        files -> {
          for (long count = 0; rows.hasNext(); count++) {
            files.writeWithMetrics(rows.next(), count);
          }
        });
  }

  @Since("4.0")
  private static final class Files extends DynamicPartitionDataSingleWriter {
    private final Start start;

    Files(WriteJob write, TaskAttemptContext attempt) {
      super(write.description(), attempt, write.committer(), Map$.MODULE$.empty());
      start = new Start(write.description().dataColumns().size());
    }

    @Override
    public UnsafeProjection getOutputRow() {
      return start;
    }
  }

  private static final class Start extends UnsafeProjection {
    private final UnsafeRow view;

    Start(int fields) {
      view = new UnsafeRow(fields);
    }

    @Override
    public UnsafeRow apply(InternalRow row) {
      var whole = (UnsafeRow) row;
      view.pointTo(whole.getBaseObject(), whole.getBaseOffset(), whole.getSizeInBytes());
      return view;
    }
  }
}
