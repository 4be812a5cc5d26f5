package dev.nativesource.spark;

import static java.util.Objects.requireNonNull;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.metric.Metric;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.metric.SparkMetric;
import dev.nativesource.spark.row.BatchLimits;
import dev.nativesource.spark.version.SessionConf;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;
import org.apache.spark.sql.connector.write.streaming.StreamingWrite;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A write, or one epoch of a streaming one, as Spark plans it. */
record NativeWrite(SourceCall call, StructType columns, String queryId, WriteMode mode)
    implements SupportsTruncate, Write {
  @Override
  public WriteBuilder truncate() {
    // Spark checks this for a batch write, but not for a stream in complete mode.
    if (!call.capabilities().contains(Capability.TRUNCATE)) {
      throw Errors.undeclared(call.name(), "replacing its data");
    }
    return new NativeWrite(call, columns, queryId, WriteMode.TRUNCATE);
  }

  private SourceSchema schema() {
    return SparkTypes.fromSpark(columns);
  }

  @Override
  public Write build() {
    return this;
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return SparkMetric.declare(call.metrics(Metric.Scope.WRITES));
  }

  @Override
  public BatchWrite toBatch() {
    return new Job(this);
  }

  @Override
  public StreamingWrite toStreaming() {
    // A continuous query has one writer for all of its epochs, and never says when it ends.
    String owner =
        EpochOwners.claim(call.session(), queryId)
            .orElseThrow(() -> Errors.undeclared(call.name(), "continuous processing"));
    return new Job(new NativeWrite(call, columns, owner, mode));
  }

  @Override
  public String toString() {
    return "NativeWrite[" + call + ", " + mode + "]";
  }

  /**
   * The library's writer. It opens only when Spark asks for the task factory, because from then on
   * Spark always commits or aborts. A plan that fails earlier, or is only explained, opens nothing.
   */
  private static final class Job implements BatchWrite, StreamingWrite {
    private final NativeWrite write;
    private @Nullable Writer writer;

    Job(NativeWrite write) {
      this.write = write;
    }

    @Override
    public boolean useCommitCoordinator() {
      return true;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      return open(source -> source.writer(write.schema(), write.mode));
    }

    /** Spark names the epoch only to the tasks and at the end. */
    @Override
    public StreamingDataWriterFactory createStreamingWriterFactory(PhysicalWriteInfo info) {
      return open(source -> source.writer(write.schema(), write.mode, new Epoch(write.queryId, 0)));
    }

    private WriterFactory open(Function<NativeSource, Writer> opener) {
      UpstreamShuffles.await(write.call.session().sparkContext());
      Shipment shipment = write.call.shipment();

      var limits = BatchLimits.of(SessionConf.current());
      writer = write.call.applyTo(write.columns, opener);
      Map<String, String> descriptions = new HashMap<>();
      write
          .call
          .metrics(Metric.Scope.WRITES)
          .forEach(metric -> descriptions.put(metric.name(), metric.description()));
      return new WriterFactory(writer.taskFactory(), shipment, limits, descriptions);
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
      publish(messages);
      CachedFrames.refresh(write.call);
    }

    private void publish(WriterCommitMessage[] messages) {
      write
          .call
          .errors()
          .run(
              () ->
                  requireNonNull(writer)
                      .commit(Stream.of(messages).map(WriterFactory::unwrap).toList()));
    }

    @Override
    public void commit(long epochId, WriterCommitMessage[] messages) {
      requireNonNull(writer).setEpochId(epochId);
      publish(messages);
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {
      abort(OptionalLong.empty(), messages);
    }

    @Override
    public void abort(long epochId, WriterCommitMessage[] messages) {
      abort(OptionalLong.of(epochId), messages);
    }

    private void abort(OptionalLong epochId, WriterCommitMessage[] messages) {
      Writer open = requireNonNull(writer);
      List<@Nullable CommitMessage> finished = new ArrayList<>();
      for (WriterCommitMessage message : messages) {
        finished.add(message == null ? null : WriterFactory.unwrap(message));
      }
      try {
        epochId.ifPresent(open::setEpochId);
        open.abort(finished);
      } catch (NativeSourceException e) {
        // A writer is closed once its commit has gone through, and then there is nothing to abort.
        if (e.code() != ErrorCode.CLOSED) {
          throw write.call.errors().raise(e);
        }
      }
    }

    @Override
    public String toString() {
      return write.toString();
    }
  }
}
