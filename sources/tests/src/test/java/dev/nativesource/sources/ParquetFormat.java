package dev.nativesource.sources;

import dev.nativesource.NativeSource;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** native_parquet as a file format, with the options that a Spark session's settings give it. */
record ParquetFormat(Map<String, String> options) {
  static ParquetFormat of(SparkSession session) {
    Map<String, String> options = new HashMap<>();
    try (NativeSource source = new ParquetFormat(Map.of()).open()) {
      source
          .fileFormat()
          .sparkSettings()
          .forEach(
              (option, setting) -> {
                // The library may name no setting that Spark lacks.
                if (setting.startsWith("spark.")
                    && !setting.equals("spark.sql.schema")
                    && !setting.startsWith("spark.sql.dataSource.native.")) {
                  options.put(option, session.conf().get(setting));
                }
              });
    }
    return new ParquetFormat(options);
  }

  ParquetFormat with(String option, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.put(option, value);
    return new ParquetFormat(more);
  }

  ParquetFormat with(StructType schema) {
    return with("sparkSchema", schema.json());
  }

  NativeSource open() {
    return NativeSource.open("native_parquet", options, Samples.DISCOVERY);
  }

  SourceSchema schema(Path... files) {
    try (NativeSource source = open()) {
      return source.fileFormat().inferSchema(List.of(files)).orElseThrow();
    }
  }

  List<List<Object>> rows(Path... files) throws IOException {
    return rows(schema(files), files);
  }

  List<List<Object>> rows(SourceSchema schema, Path... files) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (NativeSource source = open()) {
      var readers = source.fileFormat().readerFactory(schema, List.of());
      for (Path file : files) {
        rows.addAll(Samples.rows(readers.partition(file, 0, Files.size(file))));
      }
    }
    return rows;
  }

  /** Reads a file with the default options, and writes it with these. */
  Path rewrite(Path from, Path to) throws IOException {
    try (var allocator = new RootAllocator();
        NativeSource input = Samples.open("native_parquet", from);
        ArrowReader batches = input.scan().read(allocator);
        NativeSource output = open();
        TaskWriter writer = output.fileFormat().writerFactory(input.schema()).open(to)) {
      writer.writeAll(batches);
      writer.commit();
    }
    return to;
  }
}
