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
 */
public record Split(long microBatch, Partition partition, long rowsRead) implements SourceSplit {
  static final StateFormat<Split> FORMAT = new StateFormat<>("split", Split::write, Split::read);

  static List<Split> of(long microBatch, List<Partition> partitions) {
    return partitions.stream().map(partition -> new Split(microBatch, partition, 0)).toList();
  }

  @Override
  public String splitId() {
    return microBatch + "-" + partition.index();
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(microBatch);
    StateFormat.writeBytes(partition.toBytes(), out);
    out.writeLong(rowsRead);
  }

  static Split read(DataInput in) throws IOException {
    return new Split(in.readLong(), Partition.fromBytes(StateFormat.readBytes(in)), in.readLong());
  }
}
