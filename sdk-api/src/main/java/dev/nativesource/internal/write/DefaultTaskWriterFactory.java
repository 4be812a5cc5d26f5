package dev.nativesource.internal.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.connection.Provenance;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.messages.SchemaCodec;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriterFactory;
import java.io.Serial;

/** What the tasks of one write share. */
public final class DefaultTaskWriterFactory extends StoredValue implements TaskWriterFactory {
  @Serial private static final long serialVersionUID = 1;
  private static final int ARROW_SCHEMA_VERSION = 2;
  private static final int SECRETS_VERSION = 3;

  final transient Provenance provenance;
  final transient ByteString state;
  private final transient SourceSchema schema;
  private final transient KnownTypes types;
  final transient long epochId;

  public DefaultTaskWriterFactory(
      Provenance provenance,
      ByteString state,
      SourceSchema schema,
      KnownTypes types,
      long epochId) {
    super(StoredFormat.TASK_WRITER_FACTORY);
    this.provenance = provenance;
    this.state = state;
    this.schema = schema;
    this.types = types;
    this.epochId = epochId;
  }

  public static DefaultTaskWriterFactory fromBytes(byte[] bytes) {
    return fromMessage(
        StoredFormat.TASK_WRITER_FACTORY.decode(Stored.TaskWriterFactory.parser(), bytes));
  }

  static DefaultTaskWriterFactory fromMessage(Stored.TaskWriterFactory message) {
    return new DefaultTaskWriterFactory(
        Provenance.restored(message.getOrigin()),
        message.getWriterState(),
        SchemaCodec.fromBytes(message.getSchema(), !message.getArrowSchema()),
        message.getArrowTypes() ? KnownTypes.ARROW : KnownTypes.BASIC,
        message.getEpochId());
  }

  @Override
  public byte[] toBytes() {
    return encode(StoredFormat.TASK_WRITER_FACTORY);
  }

  @Override
  public SourceSchema schema() {
    return schema;
  }

  /** Returns the columns as the library gets them. */
  SourceSchema sentSchema() {
    return types.forSource(schema);
  }

  byte[] encode(StoredFormat format) {
    boolean basic = schema.isBasic();
    return format.encode(
        Stored.TaskWriterFactory.newBuilder()
            .setOrigin(provenance.origin())
            .setWriterState(state)
            .setSchema(SchemaCodec.toBytes(schema))
            .setEpochId(epochId)
            .setArrowSchema(!basic)
            .setArrowTypes(!basic && types == KnownTypes.ARROW)
            .build(),
        provenance.origin().getSecretOptionsCount() > 0
            ? SECRETS_VERSION
            : basic ? 1 : ARROW_SCHEMA_VERSION);
  }

  @Override
  public DefaultTaskWriterFactory withEpochId(long id) {
    if (epochId == Driver.BATCH_EPOCH || id < 0) {
      throw NativeSourceException.of(
          ErrorCode.INVALID_ARGUMENT,
          provenance.source(),
          "change its epoch",
          "only a streaming write has epochs, and their ids are 0 or more",
          null);
    }
    return new DefaultTaskWriterFactory(provenance, state, schema, types, id);
  }

  @Override
  public DefaultTaskWriter open(TaskContext task, Cancellation cancellation, Discovery discovery) {
    Endpoint endpoint = Endpoint.restore(provenance, discovery, cancellation::isCancelled);
    return new DefaultTaskWriter(this, endpoint, task, cancellation, null);
  }

  @Override
  public String toString() {
    return "TaskWriterFactory[" + provenance.source() + ", epoch " + epochId + "]";
  }
}
