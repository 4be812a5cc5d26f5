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

/** Tells {@link BatchCleanup} of each finished part, from the task that wrote it. */
final class PartReporter extends AbstractStreamOperator<CommittableMessage<Delivery>>
    implements OneInputStreamOperator<CommittableMessage<Delivery>, CommittableMessage<Delivery>> {
  @Serial private static final long serialVersionUID = 1;

  private PartReporter() {}

  /** Chains a reporter to each writer. */
  static DataStream<CommittableMessage<Delivery>> after(
      DataStream<CommittableMessage<Delivery>> writers, Target target) {
    return writers.transform("Reporter", writers.getType(), new Factory(target));
  }

  @Override
  public void processElement(StreamRecord<CommittableMessage<Delivery>> element) throws Exception {
    if (element.getValue() instanceof CommittableWithLineage<Delivery> delivery) {
      int writers = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
      var report = new BatchCleanup.Report(delivery.getCommittable(), writers);
      getContainingTask()
          .getEnvironment()
          .getOperatorCoordinatorEventGateway()
          .sendRequestToCoordinator(getOperatorID(), new SerializedValue<>(report))
          .get();
    }
    output.collect(element);
  }

  private static final class Factory extends SimpleOperatorFactory<CommittableMessage<Delivery>>
      implements CoordinatedOperatorFactory<CommittableMessage<Delivery>>,
          OneInputStreamOperatorFactory<
              CommittableMessage<Delivery>, CommittableMessage<Delivery>> {
    @Serial private static final long serialVersionUID = 1;

    private final Target target;

    Factory(Target target) {
      super(new PartReporter());
      this.target = target;
    }

    @Override
    public OperatorCoordinator.Provider getCoordinatorProvider(String name, OperatorID operator) {
      return new BatchCleanup.Factory(operator, target);
    }
  }
}
