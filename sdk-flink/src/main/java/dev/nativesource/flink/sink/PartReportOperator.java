package dev.nativesource.flink.sink;

import java.io.Serial;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.CommittableWithLineage;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.CoordinatedOperatorFactory;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.SerializedValue;

/** Tells {@link BatchCleanupCoordinator} of each finished part, from the task that wrote it. */
final class PartReportOperator extends AbstractStreamOperator<CommittableMessage<PartCommittable>>
    implements OneInputStreamOperator<
        CommittableMessage<PartCommittable>, CommittableMessage<PartCommittable>> {
  @Serial private static final long serialVersionUID = 1;

  private PartReportOperator() {}

  /** Chains a reporter to each writer. */
  static DataStream<CommittableMessage<PartCommittable>> after(
      DataStream<CommittableMessage<PartCommittable>> writers, SinkTarget target) {
    return writers.transform("Reporter", writers.getType(), new ReportOperatorFactory(target));
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<PartCommittable>> element)
      throws Exception {
    if (element.getValue() instanceof CommittableWithLineage<PartCommittable> committable) {
      int writers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
      var report = new BatchCleanupCoordinator.Report(committable.getCommittable(), writers);
      getContainingTask()
          .getEnvironment()
          .getOperatorCoordinatorEventGateway()
          .sendRequestToCoordinator(getOperatorID(), new SerializedValue<>(report))
          .get();
    }
    output.collect(element);
  }

  private static final class ReportOperatorFactory
      extends SimpleOperatorFactory<CommittableMessage<PartCommittable>>
      implements CoordinatedOperatorFactory<CommittableMessage<PartCommittable>>,
          OneInputStreamOperatorFactory<
              CommittableMessage<PartCommittable>, CommittableMessage<PartCommittable>> {
    @Serial private static final long serialVersionUID = 1;

    private final SinkTarget target;

    ReportOperatorFactory(SinkTarget target) {
      super(new PartReportOperator());
      this.target = target;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
      return new BatchCleanupCoordinator.CoordinatorProvider(operator, target);
    }
  }
}
