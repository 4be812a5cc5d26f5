package dev.nativesource.testlibrary;

import dev.nativesource.NativeSource;
import dev.nativesource.value.RecordBatches;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Opens the source in {@code testkit/reference_source}, and writes its tables. */
public final class ReferenceSource {
  public static final String NAME = "reference";
  public static final Path LIBRARY =
      Path.of(
          System.getProperty("repository.root"),
          "build/cargo/release",
          System.mapLibraryName("spark_datasource_" + NAME));

  private ReferenceSource() {}

  /** Takes the options other than the path as keys and values in turn. */
  public static NativeSource open(Path path, String... options) {
    var all = new HashMap<>(Map.of("path", path.toString()));
    for (int i = 0; i < options.length; i += 2) {
      all.put(options[i], options[i + 1]);
    }
    return NativeSource.open(NAME, all, TestLibrary.discovery(LIBRARY));
  }

  /**
   * Writes a table with a partition for each list that has records, and returns its {@link Rows}.
   */
  public static <T extends Record> List<List<Object>> write(
      Path file, Class<T> type, List<List<T>> partitions) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (var allocator = new RootAllocator();
        var root = VectorSchemaRoot.create(RecordBatches.schemaOf(type).toArrow(), allocator);
        var writer =
            new ArrowFileWriter(root, null, Channels.newChannel(Files.newOutputStream(file)))) {
      writer.start();
      for (List<T> records : partitions) {
        try (ArrowReader batches = RecordBatches.of(type, records.iterator(), allocator)) {
          while (batches.loadNextBatch()) {
            rows.addAll(Rows.of(batches.getVectorSchemaRoot()));
            try (var batch = new VectorUnloader(batches.getVectorSchemaRoot()).getRecordBatch()) {
              new VectorLoader(root).load(batch);
            }
            writer.writeBatch();
          }
        }
      }
    }
    return rows;
  }
}
