package dev.nativesource.internal.read;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import java.io.Serial;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/** The library's bytes for one partition, with the plan that it belongs to. */
public final class DefaultPartition extends StoredValue implements Partition {
  @Serial private static final long serialVersionUID = 1;

  final transient ReadPlan plan;
  final transient ByteString part;
  private final transient int index;

  DefaultPartition(ReadPlan plan, int index, ByteString part) {
    super(StoredFormat.PARTITION);
    this.plan = plan;
    this.index = index;
    this.part = part;
  }

  public static DefaultPartition fromBytes(byte[] bytes) {
    Stored.Partition message = StoredFormat.PARTITION.decode(Stored.Partition.parser(), bytes);
    return new DefaultPartition(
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
    return new DefaultPartition(plan, message.getIndex(), message.getPartition());
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public SourceSchema schema() {
    return plan.residual.outputSchema;
  }

  @Override
  public ArrowReader open(BufferAllocator allocator, ReadOptions options) {
    return Pipeline.open(this, allocator, options);
  }

  @Override
  public String toString() {
    return "Partition[" + plan.provenance.source() + ", " + index + "]";
  }
}
