package dev.nativesource.internal.scan;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.StreamHandle;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.read.Residual;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.stream.Offset;
import java.util.List;

/**
 * A stream reader handle in a library. It takes no pushdown, so its partitions filter and project.
 */
final class DefaultMicroBatchStream implements MicroBatchStream {
  private final DefaultScan scan;
  private final Projection selected;
  private final Connection<StreamHandle> connection;

  DefaultMicroBatchStream(DefaultScan scan) {
    this.scan = scan;
    selected = scan.selected();
    connection = scan.table().openStream();
  }

  @Override
  public SourceSchema schema() {
    return scan.schema();
  }

  @Override
  public Offset initialOffset() {
    return connection.call("give its initial offset", StreamHandle::initialOffset);
  }

  @Override
  public Offset latestOffset() {
    return connection.call("give its latest offset", StreamHandle::latestOffset);
  }

  @Override
  public Offset limit(Offset start, Offset end, long maxRows) {
    String action = "limit the rows of a micro-batch";
    if (!connection.handle().hasAdmissionControl()) {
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
    Offset limited = connection.call(action, stream -> stream.limit(start, end, maxRows));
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

  @Override
  public List<Partition> planPartitions(Offset start, Offset end) {
    PartitionPlan planned = connection.call("plan a micro-batch", it -> it.plan(start, end));
    var plan =
        new ReadPlan(
            connection.endpoint().provenance(),
            planned.state(),
            new Residual(scan.table().supported(), selected.positions(), schema(), scan.filter()),
            ReadPlan.NO_LIMIT,
            null);
    return List.copyOf(plan.partitions(planned.partitions()));
  }

  @Override
  public void commit(Offset end) {
    connection.run("commit an offset", stream -> stream.commit(end));
  }

  @Override
  public void close() {
    connection.close();
  }
}
