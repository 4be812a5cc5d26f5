package dev.nativesource.internal.scan;

import com.google.protobuf.ByteString;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import java.util.List;

/**
 * A stream reader handle in a library. It takes no pushdown, so its partitions filter and project.
 */
final class OpenStream implements MicroBatchStream {
  private final RefinedScan scan;
  private final List<Integer> selected;
  private final Connection connection;

  OpenStream(RefinedScan scan) {
    this.scan = scan;
    selected = scan.selected();
    connection = scan.table().openStreamReader();
  }

  @Override
  public SourceSchema schema() {
    return scan.schema();
  }

  @Override
  public Offset initialOffset() {
    String action = "give its initial offset";
    var request =
        CallRequest.newBuilder().setInitialOffset(Messages.InitialOffset.getDefaultInstance());
    return check(action, connection.call(action, request).getInitialOffset());
  }

  @Override
  public Offset latestOffset() {
    String action = "give its latest offset";
    var request =
        CallRequest.newBuilder().setLatestOffset(Messages.LatestOffset.getDefaultInstance());
    return check(action, connection.call(action, request).getLatestOffset());
  }

  @Override
  public Offset limit(Offset start, Offset end, long maxRows) {
    String action = "limit the rows of a micro-batch";
    if (!connection.has(Extensions.Extension.EXTENSION_ADMISSION_CONTROL)) {
      throw connection
          .endpoint()
          .refuse(ErrorCode.UNSUPPORTED_OPERATION, action, "it does not declare ADMISSION_CONTROL");
    }
    if (maxRows < 1) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.INVALID_ARGUMENT, action, "expected 1 or more rows but found " + maxRows);
    }
    if (start.equals(end)) {
      return end;
    }
    var range =
        Extensions.LimitRange.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json())
            .setMaxRows(maxRows);
    Offset limited =
        check(
            action,
            connection
                .call(action, CallRequestCompanion.newBuilder().setLimitRange(range))
                .getLimitRange());
    // An engine would take this for the end of the data, and finish without the rest.
    if (limited.equals(start)) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.CONTRACT_VIOLATED,
              action,
              "expected an offset after the start but found the start");
    }
    return limited;
  }

  private Offset check(String action, Messages.OffsetReply reply) {
    try {
      return new Offset(reply.getOffsetJson());
    } catch (IllegalArgumentException e) {
      throw connection
          .endpoint()
          .refuse(ErrorCode.CONTRACT_VIOLATED, action, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public List<Partition> planPartitions(Offset start, Offset end) {
    String action = "plan a micro-batch";
    var range =
        Messages.PlanStreamPartitions.newBuilder()
            .setStartJson(start.json())
            .setEndJson(end.json());
    // The state belongs to the plan before it, so no other call may come between the two.
    return connection.use(
        action,
        () -> {
          List<ByteString> parts =
              connection
                  .call(action, CallRequest.newBuilder().setPlanStreamPartitions(range))
                  .getPlanStreamPartitions()
                  .getPartitionsList();
          var plan =
              new ReadPlan(
                  connection.endpoint().origin(),
                  connection.serialize(action),
                  scan.table().supported(),
                  selected,
                  scan.filter(),
                  ReadPlan.NO_LIMIT);
          return List.<Partition>copyOf(plan.partitions(parts));
        });
  }

  @Override
  public void commit(Offset end) {
    connection.call(
        "commit an offset",
        CallRequest.newBuilder()
            .setCommitOffset(Messages.CommitOffset.newBuilder().setEndJson(end.json())));
  }

  @Override
  public void close() {
    connection.close();
  }
}
