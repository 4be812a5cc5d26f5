package dev.nativesource.cli;

import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Has Arrow Java write the files that tests read. */
final class ArrowFiles {
  private ArrowFiles() {}

  static Path write(Path file, SourceSchema schema, Consumer<VectorSchemaRoot> fill)
      throws IOException {
    try (var allocator = new RootAllocator();
        var batch = VectorSchemaRoot.create(schema.toArrow(), allocator);
        var writer = new ArrowStreamWriter(batch, null, Files.newOutputStream(file))) {
      fill.accept(batch);
      writer.writeBatch();
    }
    return file;
  }
}
