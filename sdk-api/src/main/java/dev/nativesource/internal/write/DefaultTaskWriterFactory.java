package dev.nativesource.internal.write;

import com.google.protobuf.ByteString;
import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.messages.SchemaCodec;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.io.Serial;

/** What the tasks of one write share. */
public final class DefaultTaskWriterFactory extends StoredValue implements TaskWriterFactory {
  @Serial private static final long serialVersionUID = 1;

  final transient Stored.Origin origin;
  final transient ByteString state;
  private final transient SourceSchema schema;
  final transient long epochId;

  public DefaultTaskWriterFactory(
      Stored.Origin origin, ByteString state, SourceSchema schema, long epochId) {
    super(StoredFormat.TASK_WRITER_FACTORY);
    this.origin = origin;
    this.state = state;
    this.schema = schema;
    this.epochId = epochId;
  }

  public static DefaultTaskWriterFactory fromBytes(byte[] bytes) {
    return fromMessage(
        StoredFormat.TASK_WRITER_FACTORY.decode(Stored.TaskWriterFactory.parser(), bytes));
  }

  static DefaultTaskWriterFactory fromMessage(Stored.TaskWriterFactory message) {
    return new DefaultTaskWriterFactory(
        message.getOrigin(),
        message.getWriterState(),
        SchemaCodec.fromBytes(message.getSchema()),
        message.getEpochId());
  }

  @Override
  public byte[] toBytes() {
    return StoredFormat.TASK_WRITER_FACTORY.encode(toMessage());
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }

  Stored.TaskWriterFactory toMessage() {
    return Stored.TaskWriterFactory.newBuilder()
        .setOrigin(origin)
        .setWriterState(state)
        .setSchema(SchemaCodec.toBytes(schema))
        .setEpochId(epochId)
        .build();
  }

  @Override
  public DefaultTaskWriterFactory withEpochId(long id) {
    if (epochId == Driver.BATCH_EPOCH || id < 0) {
      throw NativeSourceException.of(
          ErrorCode.INVALID_ARGUMENT,
          origin.getSource(),
          "change its epoch",
          "only a streaming write has epochs, and their ids are 0 or more",
          null);
    }
    return new DefaultTaskWriterFactory(origin, state, schema, id);
  }

  @Override
  public TaskWriter open(TaskContext task, Cancellation cancellation, Discovery discovery) {
    Endpoint endpoint = Endpoint.restore(origin, discovery, cancellation::isCancelled);
    return new DefaultTaskWriter(this, endpoint, task, cancellation, null);
  }

  @Override
  public String toString() {
    return "TaskWriterFactory[" + origin.getSource() + ", epoch " + epochId + "]";
  }
}
