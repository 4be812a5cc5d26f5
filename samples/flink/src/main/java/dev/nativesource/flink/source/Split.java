package dev.nativesource.flink.source;

import dev.nativesource.flink.StateFormat;
import dev.nativesource.scan.Partition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A partition, and how far it has been read.
 *
 * @param microBatch counts the plans of a stream, and is 0 in a bounded scan
 * @param restriction the {@linkplain Query#restriction filters and limit} that the partition
 *     applies
 */
public record Split(long microBatch, Partition partition, String restriction, long rowsRead)
    implements SourceSplit {
  static final StateFormat<Split> FORMAT = new StateFormat<>("split", Split::write, Split::read);

  static List<Split> of(long microBatch, List<Partition> partitions, Query query) {
    String restriction = query.restriction();
    return partitions.stream()
        .map(partition -> new Split(microBatch, partition, restriction, 0))
        .toList();
  }

  Split at(long rowsRead) {
    return new Split(microBatch, partition, restriction, rowsRead);
  }

  @Override
  public String splitId() {
    return microBatch + "-" + partition.index();
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(microBatch);
    StateFormat.writeBytes(partition.toBytes(), out);
    StateFormat.writeText(restriction, out);
    out.writeLong(rowsRead);
  }

  static Split read(DataInput in) throws IOException {
    return new Split(
        in.readLong(),
        Partition.fromBytes(StateFormat.readBytes(in)),
        StateFormat.readText(in),
        in.readLong());
  }
}
