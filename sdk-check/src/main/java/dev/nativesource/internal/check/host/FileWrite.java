package dev.nativesource.internal.check.host;

import dev.nativesource.TaskContext;
import dev.nativesource.internal.driver.DataWriterHandle;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.task.Task;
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
public record FileAbort(SourceDefinition format, SourceSchema schema, Path file) {
  public void run(HostExchange host, VectorSchemaRoot rows) {
    ByteString state = plan(host);
    var encoder = new Encoder(schema, host.allocator());
    Task task = Task.start(TaskContext.of(0, 0), () -> false);
    try (var input =
            new EncodedBatchStream(
                encoder.fields(),
                encoder.cut(rows, new DictionaryProvider.MapDictionaryProvider()));
        DataWriterHandle writer =
            host.driver()
                .openDataWriter(
                    task.context(),
                    state,
                    schema,
                    Driver.BATCH_EPOCH,
                    file.toAbsolutePath().toString())) {
      writer.write(input);
      writer.abort();
    } finally {
      task.end();
    }
  }

  private ByteString plan(HostExchange host) {
    try (SourceHandle source = host.driver().openSource(format)) {
      return source.planFileWrites(schema);
    }
  }

  private record EncodedBatchStream(List<Field> fields, Encoder.Pieces pieces)
      implements BatchStream {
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
