package dev.nativesource.benchmarks;

import dev.hardwood.HardwoodContext;
import dev.hardwood.InputFile;
import dev.hardwood.reader.ParquetFileReader;
import dev.hardwood.reader.RowReader;
import dev.nativesource.NativeSource;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Every column of lineitem into a record, against Hardwood's row reader and DuckDB JDBC. */
final class RecordsBenchmark {
  private static final String CASE = "lineitem";

  record Item(
      long lOrderKey,
      long lPartKey,
      long lSuppKey,
      int lLineNumber,
      BigDecimal lQuantity,
      BigDecimal lExtendedPrice,
      BigDecimal lDiscount,
      BigDecimal lTax,
      String lReturnFlag,
      String lLineStatus,
      LocalDate lShipDate,
      LocalDate lCommitDate,
      LocalDate lReceiptDate,
      String lShipInstruct,
      String lShipMode,
      String lComment) {}

  interface Items {
    void forEach(Consumer<Item> consumer) throws Exception;
  }

  private RecordsBenchmark() {}

  static List<Result> run() throws Exception {
    var settings = new Properties();
    settings.setProperty("threads", "1");
    settings.setProperty("jdbc_stream_results", "true");
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:", settings);
        var context = HardwoodContext.create(1)) {
      Items ours = RecordsBenchmark::ours;
      Items duckDb = consumer -> duckDb(connection, consumer);
      Items hardwood = consumer -> hardwood(context, consumer);
      long hash = hash(ours);
      Race.checkEqual(CASE, hash, hash(duckDb));
      Race.checkEqual(CASE, hash, hash(hardwood));
      return List.of(
          new Race(1, 5)
              .run(
                  CASE,
                  Race.timed(() -> drain(ours)),
                  Map.of(
                      "DuckDB JDBC", Race.timed(() -> drain(duckDb)),
                      "Hardwood's row reader", Race.timed(() -> drain(hardwood)))));
    }
  }

  /** Covers every value, and the order of the rows. */
  static long hash(Items items) throws Exception {
    long[] hash = {0};
    items.forEach(item -> hash[0] = 1_000_003 * hash[0] + item.hashCode());
    return hash[0];
  }

  /** Keeps the latest records, so that the JIT cannot leave out the making of any. */
  static List<Object> drain(Items items) throws Exception {
    var latest = new Item[256];
    int[] count = {0};
    items.forEach(item -> latest[count[0]++ & 255] = item);
    return List.of(count[0], List.of(latest));
  }

  static void ours(Consumer<Item> consumer) {
    Map<String, String> options = Map.of("path", Workspace.LINEITEM.toString());
    try (var source = NativeSource.open("native_parquet", options, Workspace.SAMPLES);
        Stream<Item> items = source.scan().records(Item.class)) {
      items.forEach(consumer);
    }
  }

  static void hardwood(HardwoodContext context, Consumer<Item> consumer) throws IOException {
    try (var file = ParquetFileReader.open(InputFile.of(Workspace.LINEITEM), context);
        RowReader row = file.rowReader()) {
      while (row.hasNext()) {
        row.next();
        consumer.accept(
            new Item(
                row.getLong(0),
                row.getLong(1),
                row.getLong(2),
                row.getInt(3),
                row.getDecimal(4),
                row.getDecimal(5),
                row.getDecimal(6),
                row.getDecimal(7),
                row.getString(8),
                row.getString(9),
                row.getDate(10),
                row.getDate(11),
                row.getDate(12),
                row.getString(13),
                row.getString(14),
                row.getString(15)));
      }
    }
  }

  static void duckDb(Connection connection, Consumer<Item> consumer) throws SQLException {
    try (var statement = connection.prepareStatement("SELECT * FROM read_parquet(?)")) {
      statement.setString(1, Workspace.LINEITEM.toString());
      try (ResultSet row = statement.executeQuery()) {
        while (row.next()) {
          consumer.accept(
              new Item(
                  row.getLong(1),
                  row.getLong(2),
                  row.getLong(3),
                  row.getInt(4),
                  row.getBigDecimal(5),
                  row.getBigDecimal(6),
                  row.getBigDecimal(7),
                  row.getBigDecimal(8),
                  row.getString(9),
                  row.getString(10),
                  row.getObject(11, LocalDate.class),
                  row.getObject(12, LocalDate.class),
                  row.getObject(13, LocalDate.class),
                  row.getString(14),
                  row.getString(15),
                  row.getString(16)));
        }
      }
    }
  }
}
