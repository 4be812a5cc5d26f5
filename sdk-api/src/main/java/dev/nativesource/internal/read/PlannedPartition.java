package dev.nativesource.internal.read;

import com.google.protobuf.ByteString;
import dev.nativesource.internal.protocol.SerialForm;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import java.io.Serial;
import java.util.Arrays;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** The library's bytes for one partition, with the plan that it belongs to. */
public final class PlannedPartition implements Partition {
  @Serial private static final long serialVersionUID = 1;

  final transient ReadPlan plan;
  final transient ByteString part;
  private final transient int index;

  PlannedPartition(ReadPlan plan, int index, ByteString part) {
    this.plan = plan;
    this.index = index;
    this.part = part;
  }

  public static PlannedPartition fromBytes(byte[] bytes) {
    Stored.Partition message = StoredFormat.PARTITION.decode(Stored.Partition.parser(), bytes);
    return new PlannedPartition(
        StoredPlan.restore(message), message.getIndex(), message.getPartition());
  }

  @Override
  public byte[] toBytes() {
    return plan.stored().encodePartition(index, part);
  }

  @Override
  public byte[] toSiblingBytes() {
    return StoredFormat.SIBLING.encode(
        Stored.Sibling.newBuilder()
            .setPlanChecksum(plan.stored().checksum)
            .setIndex(index)
            .setPartition(part)
            .build());
  }

  @Override
  public Partition sibling(byte[] bytes) {
    Stored.Sibling message = StoredFormat.SIBLING.decode(Stored.Sibling.parser(), bytes);
    if (message.getPlanChecksum() != plan.stored().checksum) {
      throw new IllegalArgumentException("These bytes are a partition of another plan");
    }
    return new PlannedPartition(plan, message.getIndex(), message.getPartition());
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public SourceSchema schema() {
    return plan.outputSchema;
  }

  @Override
  public ArrowReader open(BufferAllocator allocator, ReadOptions options) {
    return Readers.ofPartition(this, allocator, options);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlannedPartition that
        && index == that.index
        && Arrays.equals(toBytes(), that.toBytes());
  }

  @Override
  public int hashCode() {
    return 31 * index + part.hashCode();
  }

  @Override
  public String toString() {
    return "Partition[" + plan.origin.getSource() + ", " + index + "]";
  }

  @Serial
  private Object writeReplace() {
    return new SerialForm(StoredFormat.PARTITION, toBytes());
  }
}
