package dev.nativesource.flink.source;

import dev.nativesource.flink.StateSerializer;
import dev.nativesource.scan.Partition;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;

/**
 * A partition, and how far it has been read.
 *
 * @param microBatch counts the plans of a stream, and is 0 in a bounded scan
 * @param restriction the {@linkplain Query#restriction filters and limit} that the partition
 *     applies
 * @param lastRow the hash of the last row that was read, which version 1 of the format lacks
 */
public record NativeSourceSplit(
    long microBatch, Partition partition, String restriction, long rowsRead, OptionalInt lastRow)
    implements SourceSplit {
  static final StateSerializer<NativeSourceSplit> SERIALIZER =
      new StateSerializer<>("split", 2, NativeSourceSplit::write, NativeSourceSplit::read);

  static List<NativeSourceSplit> of(long microBatch, List<Partition> partitions, Query query) {
    String restriction = query.restriction();
    return partitions.stream()
        .map(
            partition ->
                new NativeSourceSplit(microBatch, partition, restriction, 0, OptionalInt.empty()))
        .toList();
  }

  NativeSourceSplit at(long rowsRead, RowData lastRow, RowType type) {
    return new NativeSourceSplit(
        microBatch, partition, restriction, rowsRead, OptionalInt.of(hash(lastRow, type)));
  }

  /** Returns whether this may be the last row that was read. */
  boolean stoppedAt(RowData row, RowType type) {
    return lastRow.isEmpty() || lastRow.getAsInt() == hash(row, type);
  }

  /** A serializer that has been used can leave old bytes in the padding of an array. */
  private static int hash(RowData row, RowType type) {
    return new RowDataSerializer(type).toBinaryRow(row).hashCode();
  }

  @Override
  public String splitId() {
    return microBatch + "-" + partition.index();
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(microBatch);
    StateSerializer.writeBytes(partition.toBytes(), out);
    StateSerializer.writeText(restriction, out);
    out.writeLong(rowsRead);
    out.writeBoolean(lastRow.isPresent());
    if (lastRow.isPresent()) {
      out.writeInt(lastRow.getAsInt());
    }
  }

  static NativeSourceSplit read(DataInput in, int version) throws IOException {
    return new NativeSourceSplit(
        in.readLong(),
        Partition.fromBytes(StateSerializer.readBytes(in)),
        StateSerializer.readText(in),
        in.readLong(),
        version > 1 && in.readBoolean() ? OptionalInt.of(in.readInt()) : OptionalInt.empty());
  }
}
