package dev.nativesource.benchmarks;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;

/** All of lineitem into roots, against the library with no JVM and against DuckDB. */
final class ScanBenchmark {
  private static final Race RACE = new Race(20, 21);
  private static final int BATCH_ROWS = 8192;

  interface Drain<T> {
    T apply(ArrowReader reader) throws IOException;
  }

  private ScanBenchmark() {}

  static List<Result> run() throws Exception {
    List<Result> results = new ArrayList<>();
    try (var allocator = new RootAllocator()) {
      for (int threads : new int[] {2, 1}) {
        String suffix = threads == 1 ? "-1-thread" : "";
        results.add(againstNative("native-floor" + suffix, threads, allocator));
        results.add(againstDuckDb("duckdb" + suffix, threads, allocator));
      }
      results.add(costOfChecksums(allocator));
    }
    results.add(onJava17());
    return results;
  }

  private static Result costOfChecksums(BufferAllocator allocator) throws Exception {
    Path checked = Workspace.LINEITEM.resolveSibling("lineitem-checked.parquet");
    Path unchecked = Workspace.LINEITEM.resolveSibling("lineitem-unchecked.parquet");
    return new Race(5, 61)
        .run(
            "checksums",
            "the same pages without checksums",
            Race.timed(() -> scan(checked, 2, allocator)),
            Race.timed(() -> scan(unchecked, 2, allocator)));
  }

  static <T> T scan(Path path, int threads, BufferAllocator allocator, Drain<T> drain)
      throws IOException {
    return scan(Workspace.SAMPLES, path, threads, allocator, drain);
  }

  static <T> T scan(
      Discovery discovery, Path path, int threads, BufferAllocator allocator, Drain<T> drain)
      throws IOException {
    try (var source =
            NativeSource.open("native_parquet", Map.of("path", path.toString()), discovery);
        ArrowReader reader = source.scan().parallelism(threads).read(allocator)) {
      return drain.apply(reader);
    }
  }

  static List<Long> scan(Path path, int threads, BufferAllocator allocator) throws IOException {
    return scan(path, threads, allocator, Checksums::ofFirstColumn);
  }

  private static Result againstNative(String name, int threads, BufferAllocator allocator)
      throws Exception {
    try (var drain = ScanProcess.ofDrain(threads)) {
      return RACE.run(
          name,
          "the library drained by a native program",
          Race.timed(() -> scan(Workspace.LINEITEM, threads, allocator)),
          drain);
    }
  }

  private static Result onJava17() throws Exception {
    ScanProcess.compileForJava17();
    try (var ours = ScanProcess.ofJava(17);
        var peer = ScanProcess.ofJava(25)) {
      return RACE.run("java-17", "the same scan on Java 25", ours, peer);
    }
  }

  private static Result againstDuckDb(String name, int threads, BufferAllocator allocator)
      throws Exception {
    var settings = new Properties();
    settings.setProperty("threads", "" + threads);
    settings.setProperty("jdbc_stream_results", "true");
    // Our parallel scan does not keep the order either.
    settings.setProperty("preserve_insertion_order", "false");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:", settings)) {
      Race.checkEqual(
          name,
          scan(Workspace.LINEITEM, threads, allocator, Checksums::ofAllValues),
          query(duckDb, allocator, Checksums::ofAllValues));
      return new Race(2, 5)
          .run(
              name,
              "DuckDB JDBC's Arrow export",
              Race.timed(() -> scan(Workspace.LINEITEM, threads, allocator)),
              Race.timed(() -> query(duckDb, allocator, Checksums::ofFirstColumn)));
    }
  }

  private static <T> T query(Connection duckDb, BufferAllocator allocator, Drain<T> drain)
      throws SQLException, IOException {
    try (var statement = duckDb.prepareStatement("SELECT * FROM read_parquet(?)")) {
      statement.setString(1, Workspace.LINEITEM.toString());
      try (var rows = (DuckDBResultSet) statement.executeQuery();
          var reader = (ArrowReader) rows.arrowExportStream(allocator, BATCH_ROWS)) {
        return drain.apply(reader);
      }
    }
  }
}
