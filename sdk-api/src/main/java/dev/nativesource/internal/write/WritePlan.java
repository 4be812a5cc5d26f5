package dev.nativesource.internal.write;

import com.google.protobuf.ByteString;
import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.protocol.Endpoint;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.protocol.SerialForm;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.Serial;

/** What the tasks of one write share. */
public record WritePlan(Stored.Origin origin, ByteString state, SourceSchema schema, long epochId)
    implements TaskWriterFactory {
  public static WritePlan fromBytes(byte[] bytes) {
    return fromMessage(
        StoredFormat.TASK_WRITER_FACTORY.decode(Stored.TaskWriterFactory.parser(), bytes));
  }

  static WritePlan fromMessage(Stored.TaskWriterFactory message) {
    return new WritePlan(
        message.getOrigin(),
        message.getWriterState(),
        SchemaCodec.decode(message.getSchema()),
        message.getEpochId());
  }

  @Override
  public byte[] toBytes() {
    return StoredFormat.TASK_WRITER_FACTORY.encode(toMessage());
  }

  Stored.TaskWriterFactory toMessage() {
    return Stored.TaskWriterFactory.newBuilder()
        .setOrigin(origin)
        .setWriterState(state)
        .setSchema(SchemaCodec.encode(schema))
        .setEpochId(epochId)
        .build();
  }

  @Override
  public WritePlan withEpochId(long id) {
    if (epochId == Coordinator.BATCH_EPOCH || id < 0) {
      throw NativeSourceException.of(
          ErrorCode.INVALID_ARGUMENT,
          origin.getSource(),
          "change its epoch",
          "only a streaming write has epochs, and their ids are 0 or more",
          null);
    }
    return new WritePlan(origin, state, schema, id);
  }

  @Override
  public TaskWriter open(TaskContext task, Cancellation cancellation, Discovery discovery) {
    Endpoint endpoint = Endpoint.restore(origin, discovery, cancellation::isCancelled);
    return new Attempt(this, endpoint, task, cancellation, null);
  }

  @Override
  public String toString() {
    return "TaskWriterFactory[" + origin.getSource() + ", epoch " + epochId + "]";
  }

  @Serial
  private Object writeReplace() {
    return new SerialForm(StoredFormat.TASK_WRITER_FACTORY, toBytes());
  }
}
