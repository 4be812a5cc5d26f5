package dev.nativesource.internal.check.host;

import com.google.protobuf.ByteString;
import dev.nativesource.TaskContext;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.task.Task;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.write.Encoder;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Writes a file and aborts it. The public API would remove what the library leaves. */
public record FileAbort(Messages.DataSource format, SourceSchema schema, Path file) {
  private static final long BATCH_EPOCH = -1;

  public void run(Host host, VectorSchemaRoot rows) {
    ByteString state = plan(host);
    var encoder = new Encoder(schema, host.allocator());
    Task task = Task.start(TaskContext.of(0, 0), () -> false);
    var writer =
        Messages.DataWriter.newBuilder()
            .setTask(task.toMessage())
            .setWriterState(state)
            .setEpochId(BATCH_EPOCH);
    try (var input =
            new Input(
                encoder.fields(),
                encoder.cut(rows, new DictionaryProvider.MapDictionaryProvider()));
        Handle handle =
            host.open(
                OpenRequest.newBuilder().setDataWriter(writer),
                OpenRequestCompanion.newBuilder().setFilePath(file.toString()))) {
      handle.write(input);
      handle.call(
          CallRequest.newBuilder()
              .setAbortDataWriter(Messages.AbortDataWriter.getDefaultInstance()));
    } finally {
      task.end();
    }
  }

  private ByteString plan(Host host) {
    var writes = Extensions.PlanFileWrites.newBuilder().setSchema(SchemaCodec.encode(schema));
    try (Handle source = host.open(format)) {
      return source
          .call(CallRequestCompanion.newBuilder().setPlanFileWrites(writes))
          .getPlanFileWrites()
          .getState();
    }
  }

  private record Input(List<Field> fields, Encoder.Pieces pieces) implements BatchStream {
    @Override
    public @Nullable Batch next() {
      return pieces.next();
    }

    @Override
    public void close() {
      pieces.close();
    }
  }
}
