package dev.nativesource.benchmarks;

import static dev.nativesource.benchmarks.ShapesBenchmark.ACCOUNT;
import static dev.nativesource.predicate.Predicates.column;

import dev.hardwood.HardwoodContext;
import dev.hardwood.InputFile;
import dev.hardwood.reader.ColumnReaders;
import dev.hardwood.reader.FilterPredicate;
import dev.hardwood.reader.ParquetFileReader;
import dev.hardwood.schema.ColumnProjection;
import dev.nativesource.NativeSource;
import dev.nativesource.benchmarks.ScanBenchmark.Drain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;

/** Three readers of a directory of Parquet files, each with two threads. */
final class ShapeReaders implements AutoCloseable {
  private static final int THREADS = 2;
  private static final int DUCKDB_BATCH_ROWS = 8192;

  /** Every column of the files, in all rows or in those of one account. */
  record Query(Path directory, boolean isSelective) {}

  private final BufferAllocator allocator = new RootAllocator();
  private final HardwoodContext hardwood = HardwoodContext.create(THREADS);
  private final Connection duckDb;

  ShapeReaders() throws SQLException {
    var settings = new Properties();
    settings.setProperty("threads", "" + THREADS);
    settings.setProperty("jdbc_stream_results", "true");
    // Our parallel scan does not keep the order either.
    settings.setProperty("preserve_insertion_order", "false");
    duckDb = DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  <T> T ours(Query query, Drain<T> drain) throws IOException {
    Map<String, String> options = Map.of("path", query.directory.toString());
    try (var source = NativeSource.open("native_parquet", options, Workspace.SAMPLES)) {
      var scan = source.scan().parallelism(THREADS);
      if (query.isSelective) {
        scan = scan.where(column("account").equalTo(ACCOUNT));
      }
      try (ArrowReader reader = scan.read(allocator)) {
        return drain.apply(reader);
      }
    }
  }

  <T> T duckDb(Query query, Drain<T> drain) throws IOException, SQLException {
    String filter = query.isSelective ? " WHERE account = " + ACCOUNT : "";
    try (var statement = duckDb.prepareStatement("SELECT * FROM read_parquet(?)" + filter)) {
      statement.setString(1, query.directory.resolve("*.parquet").toString());
      try (var rows = (DuckDBResultSet) statement.executeQuery();
          var reader = (ArrowReader) rows.arrowExportStream(allocator, DUCKDB_BATCH_ROWS)) {
        return drain.apply(reader);
      }
    }
  }

  <T> T hardwood(Query query, Function<ColumnReaders, T> drain) throws IOException {
    List<InputFile> files;
    try (Stream<Path> paths = Files.list(query.directory)) {
      files = paths.map(InputFile::of).toList();
    }
    try (var reader = ParquetFileReader.openAll(files, hardwood)) {
      var builder = reader.buildColumnReaders(ColumnProjection.all());
      if (query.isSelective) {
        builder = builder.filter(FilterPredicate.eq("account", ACCOUNT));
      }
      try (ColumnReaders columns = builder.build()) {
        return drain.apply(columns);
      }
    }
  }

  @Override
  public void close() throws SQLException {
    try (allocator;
        hardwood) {
      duckDb.close();
    }
  }
}
