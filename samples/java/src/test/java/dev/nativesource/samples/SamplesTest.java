package dev.nativesource.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Compares what the samples print with what DuckDB's own Parquet reader finds. */
class SamplesTest {
  private static final String TRIPS =
      Path.of(System.getProperty("repository.root"), "samples/data/trips.parquet").toString();

  private final PrintStream console = System.out;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @BeforeEach
  void captureOutput() {
    System.setOut(new PrintStream(printed, true, UTF_8));
  }

  @AfterEach
  void restoreOutput() {
    System.setOut(console);
  }

  @Test
  void readTripsPrintsTheMatchingTrips() throws Exception {
    ReadTrips.main(new String[] {TRIPS});

    assertThat(printed.toString(UTF_8).lines())
        .isNotEmpty()
        .isEqualTo(
            query(
                """
                SELECT format('Trip[id={}, pickup={}, fare={}]',
                  id, strftime(make_timestamp(epoch_us(pickup)), '%xT%XZ'), fare::VARCHAR)
                FROM read_parquet(?) WHERE fare > 10
                """));
  }

  @Test
  void duckDbSeesEveryRowOfTheScan() throws Exception {
    QueryWithDuckDb.main(new String[] {TRIPS});

    assertThat(printed.toString(UTF_8).lines())
        .isEqualTo(
            query(
                """
                SELECT count(*) || ' trips, the dearest at ' || max(fare)
                FROM read_parquet(?) WHERE fare > 10
                """));
  }

  @Test
  void aMissingJvmFlagIsNamed() throws Exception {
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.library.path=" + System.getProperty("java.library.path"),
                "-cp",
                System.getProperty("java.class.path"),
                ReadTrips.class.getName(),
                TRIPS)
            .redirectErrorStream(true)
            .start();

    assertThat(new String(java.getInputStream().readAllBytes(), UTF_8))
        .contains("Start Java with", "--add-opens=java.base/java.nio=ALL-UNNAMED");
    assertThat(java.waitFor()).isEqualTo(1);
  }

  private static List<String> query(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement statement = duckdb.prepareStatement(sql)) {
      statement.setString(1, TRIPS);
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          rows.add(result.getString(1));
        }
      }
    }
    return rows;
  }
}
