package dev.nativesource.internal.write;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.files.Locations;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.protocol.StoredValue;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import java.io.Serial;
import java.nio.file.Path;

/** A plan whose tasks each write the file that the host names. */
public final class DefaultFileWriterFactory extends StoredValue implements FileWriterFactory {
  @Serial private static final long serialVersionUID = 1;

  private final transient DefaultTaskWriterFactory plan;

  public DefaultFileWriterFactory(DefaultTaskWriterFactory plan) {
    super(StoredFormat.FILE_WRITER_FACTORY);
    this.plan = plan;
  }

  public static DefaultFileWriterFactory fromBytes(byte[] bytes) {
    return new DefaultFileWriterFactory(
        DefaultTaskWriterFactory.fromMessage(
            StoredFormat.FILE_WRITER_FACTORY.decode(Stored.TaskWriterFactory.parser(), bytes)));
  }

  @Override
  public byte[] toBytes() {
    return plan.encode(StoredFormat.FILE_WRITER_FACTORY);
  }

  @Override
  public SourceSchema schema() {
    return plan.schema();
  }

  @Override
  public TaskWriter open(
      Path file, TaskContext task, Cancellation cancellation, Discovery discovery) {
    return start(Locations.of(file), task, cancellation, discovery);
  }

  @Override
  public TaskWriter open(
      String location, TaskContext task, Cancellation cancellation, Discovery discovery) {
    return start(Locations.of(location), task, cancellation, discovery);
  }

  private TaskWriter start(
      String file, TaskContext task, Cancellation cancellation, Discovery discovery) {
    Endpoint.checkReachable(plan.provenance.origin(), "write files", file);
    Endpoint endpoint = Endpoint.restore(plan.provenance, discovery, cancellation::isCancelled);
    return new DefaultTaskWriter(plan, endpoint, task, cancellation, file);
  }

  @Override
  public String toString() {
    return "FileWriterFactory[" + plan.provenance.source() + "]";
  }
}
