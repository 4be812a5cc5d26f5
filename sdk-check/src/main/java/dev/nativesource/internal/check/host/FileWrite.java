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
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.Locale;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Writes a file at an absolute path or a location. The public API would remove what the library
 * leaves.
 */
public record FileWrite(SourceDefinition format, SourceSchema schema, String file) {
  public enum Ending {
    COMMIT,
    ABORT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public void run(HostExchange host, VectorSchemaRoot rows, Ending ending) {
    ByteString state = plan(host);
    var encoder = new Encoder(schema, host.allocator());
    Task task = Task.start(TaskContext.of(0, 0), () -> false);
    try (var input =
            new EncodedBatchStream(
                encoder.fields(),
                encoder.cut(rows, new DictionaryProvider.MapDictionaryProvider()));
        DataWriterHandle writer =
            host.driver(host.secrets().among(format.options()))
                .openDataWriter(task.context(), state, schema, Driver.BATCH_EPOCH, file)) {
      try {
        writer.write(input);
        if (ending == Ending.COMMIT) {
          writer.commit();
          return;
        }
      } catch (Fault fault) {
        writer.abort();
        throw fault;
      }
      writer.abort();
    } finally {
      task.end();
    }
  }

  private ByteString plan(HostExchange host) {
    try (SourceHandle source = host.driver().openSource(format)) {
      ByteString state = source.planFileWrites(schema);
      host.secrets().requireAbsent("the state of its file writers", state.toByteArray());
      return state;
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
