package dev.nativesource.samples;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.NativeSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;

/** Has DuckDB summarize the fares above 10, from the Parquet file that it is given. */
public final class QueryWithDuckDb {
  private QueryWithDuckDb() {}

  public static void main(String[] args) throws IOException, SQLException {
    // DuckDB is closed before the allocator, since it holds batches until then.
    try (var source = NativeSource.open("native_parquet", Map.of("path", args[0]));
        var allocator = new RootAllocator();
        ArrowReader batches =
            source.scan().where(column("fare").greaterThan(10.0)).select("fare").read(allocator);
        var stream = ArrowArrayStream.allocateNew(allocator);
        Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      Data.exportArrayStream(allocator, batches, stream);
      // A stream is read once, so one query can use this view.
      duckdb.unwrap(DuckDBConnection.class).registerArrowStream("trips", stream);
      try (ResultSet result = statement.executeQuery("SELECT count(*), max(fare) FROM trips")) {
        while (result.next()) {
          System.out.println(result.getLong(1) + " trips, the dearest at " + result.getString(2));
        }
      }
    }
  }
}
