package dev.nativesource.internal.check.host;

import com.google.protobuf.ByteString;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.Offset;
import java.util.List;

/** A stream reader. It never commits an offset, since a source may then discard its rows. */
public final class StreamReader implements AutoCloseable {
  private final SourceSchema schema;
  private final Handle handle;

  public StreamReader(Host host, Messages.DataSource source, SourceSchema schema) {
    this.schema = schema;
    var reader =
        Messages.StreamReader.newBuilder()
            .setDataSource(source)
            .setSchema(SchemaCodec.encode(schema));
    handle = host.open(OpenRequest.newBuilder().setStreamReader(reader));
  }

  public Handle handle() {
    return handle;
  }

  public Offset initial() {
    var call =
        CallRequest.newBuilder().setInitialOffset(Messages.InitialOffset.getDefaultInstance());
    return offset("InitialOffset", handle.call(call).getInitialOffset());
  }

  public Offset latest() {
    var call = CallRequest.newBuilder().setLatestOffset(Messages.LatestOffset.getDefaultInstance());
    return offset("LatestOffset", handle.call(call).getLatestOffset());
  }

  public Offset limit(Offset start, Offset end, long maxRows) {
    var range =
        Extensions.LimitRange.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json())
            .setMaxRows(maxRows);
    return offset(
        "LimitRange",
        handle.call(CallRequestCompanion.newBuilder().setLimitRange(range)).getLimitRange());
  }

  private static Offset offset(String call, Messages.OffsetReply reply) {
    try {
      return new Offset(reply.getOffsetJson());
    } catch (IllegalArgumentException e) {
      throw Fault.violation(call + ": " + e.getMessage());
    }
  }

  public Plan plan(Offset start, Offset end) {
    var range =
        Messages.PlanStreamPartitions.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json());
    List<ByteString> partitions =
        handle
            .call(CallRequest.newBuilder().setPlanStreamPartitions(range))
            .getPlanStreamPartitions()
            .getPartitionsList();
    return new Plan(schema, handle.serialize(), partitions);
  }

  @Override
  public void close() {
    handle.close();
  }
}
