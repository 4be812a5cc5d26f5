package dev.nativesource.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.check.suite.Target;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source {@code reference} passes, and each of its planted faults is found. */
class ClaimsTest {
  private static final String PASSWORD = "correct horse \u00e9";
  private static final Discovery REFERENCE = TestLibrary.discovery(ReferenceSource.LIBRARY);
  static final Check[] CLAIMS = {
    Check.CATALOG,
    Check.NESTED_FIELDS,
    Check.AGGREGATES,
    Check.TOP_N,
    Check.RUNTIME_FILTERS,
    Check.PARTITION_LAYOUT,
    Check.SECRETS
  };

  @TempDir Path catalog;

  public record Place(String city, Integer floor) {}

  public record Trip(
      Long id, String kind, Double fare, LocalDate day, Place place, List<Place> stops) {}

  @BeforeEach
  void writeTable() throws IOException {
    List<String> kinds = Arrays.asList("bus", null, "\uff5e", "\ud83d\ude00", "Bus");
    List<Double> fares =
        Arrays.asList(0.1, -0.0, null, 1e17, 0.0, Double.NaN, -1e17, 0.7, Double.NEGATIVE_INFINITY);
    List<Trip> trips = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      var place = new Place(kinds.get(i % 3), i % 4 == 0 ? null : i);
      trips.add(
          new Trip(
              i % 7 == 3 ? null : Long.valueOf(i % 2 == 0 ? Long.MAX_VALUE - i : i),
              kinds.get(i % 5),
              fares.get(i % 9),
              LocalDate.ofEpochDay(i % 4 - 1),
              i % 6 == 2 ? null : place,
              Collections.nCopies(i % 3, place)));
    }
    Path table = Files.createDirectory(catalog.resolve("city")).resolve("trips.arrow");
    ReferenceSource.write(table, Trip.class, List.of(trips.subList(0, 20), trips.subList(20, 30)));
  }

  private Map<String, String> options() {
    return Map.of("path", catalog.toString(), "password", PASSWORD, "order", "fare");
  }

  private static Report run(Map<String, String> options, int sampleRows, Check... checks) {
    SourceLibrary library = REFERENCE.require(ReferenceSource.NAME);
    return Runs.here(
        new Target(library, Path.of(""), options, null, null, sampleRows), Set.of(checks));
  }

  @Test
  void aCatalogWithASecretPassesInWorkers() {
    Report report =
        Conformance.of(ReferenceSource.NAME, Runs.with(options(), "keys", "kind"), REFERENCE)
            .only(
                Check.FRESH_PROCESS,
                Stream.concat(Stream.of(Check.VERSION_1_HOST, Check.EXTENSIONS), Stream.of(CLAIMS))
                    .toArray(Check[]::new))
            .run();

    Runs.assertPasses(report, CLAIMS);
    Runs.assertPasses(report, Check.FRESH_PROCESS, Check.VERSION_1_HOST, Check.EXTENSIONS);
    assertThat(Runs.resultOf(report, Check.OPEN).detail()).endsWith("its table city.trips");
    for (Check check :
        List.of(Check.NESTED_FIELDS, Check.AGGREGATES, Check.TOP_N, Check.PARTITION_LAYOUT)) {
      assertThat(Runs.resultOf(report, check).detail()).contains("with a claim");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      textBlock =
          """
    lost_table        | CATALOG          | does not find a table    | find the table city.trips
    fields_lose_nulls | NESTED_FIELDS    | more rows than a plain   | SELECT \\*, pruned to place [^,]+
    counts_nulls      | AGGREGATES       | its partial rows give 30 | SELECT count\\([\\w.]+\\)
    bounds_miss_row   | AGGREGATES       | its partial rows give    | SELECT (\\S+, )*m(in|ax)\\([\\w.]+\\)( GROUP BY .+| WHERE .+)?
    sum_misses_row    | AGGREGATES       | its partial rows give    | SELECT (\\S+, )*sum\\([\\w.]+\\)( GROUP BY .+| WHERE .+)?
    lost_null_group   | AGGREGATES       | lost the group           | SELECT (\\S+) GROUP BY \\1
    null_order        | TOP_N            | in place 1 of the order  | SELECT \\* ORDER BY [^,]+ LIMIT 1
    hints_drop_row    | RUNTIME_FILTERS  | it lost                  | SELECT \\*, with the [^,]+
    wrong_keys        | PARTITION_LAYOUT | claims the key value     | SELECT \\*
    unsorted          | PARTITION_LAYOUT | claims the order         | SELECT \\*
    stored_secret     | SECRETS          | the state of its reader  | SELECT \\*
    """)
  void aPlantedFaultIsFoundWithASmallRequest(
      String fault, Check check, String detail, String request) {
    Map<String, String> options = Runs.with(options(), "fault", fault);
    Report report =
        run(
            check == Check.PARTITION_LAYOUT ? Runs.with(options, "keys", "kind") : options,
            1000,
            check);

    Result failure = Runs.onlyFailure(report, check);
    assertThat(failure.detail()).contains(detail);
    assertThat(failure.request()).matches(request);
    assertThat(report.toString()).doesNotContain(PASSWORD);
  }

  @Test
  void aFileFormatGetsRuntimeFiltersToo() throws IOException {
    String declaration = Commands.replySecretPassword(Extension.EXTENSION_RUNTIME_FILTERS);
    Report report =
        Runs.here(
            Check.RUNTIME_FILTERS,
            Runs.with(Runs.lines(catalog, "none"), "on.open_source", declaration),
            null);

    Runs.assertPasses(report, Check.RUNTIME_FILTERS);
    assertThat(Runs.resultOf(report, Check.RUNTIME_FILTERS).detail()).contains("; in a file, ");
  }

  @Test
  void aPlanMayRefuseAValueThatHasNoBasicForm() throws IOException {
    Path file = catalog.resolve("times.arrow");
    var schema = SourceSchema.of(Column.optional("seen", ColumnType.parse("timestamp_ntz(9)")));
    try (var allocator = new RootAllocator();
        var root = VectorSchemaRoot.create(schema.toArrow(), allocator);
        var writer =
            new ArrowFileWriter(root, null, Channels.newChannel(Files.newOutputStream(file)))) {
      ((TimeStampVector) root.getVector(0)).setSafe(0, 1);
      root.setRowCount(1);
      writer.writeBatch();
    }

    Runs.assertPasses(
        run(Map.of("path", file.toString()), 1000, Check.EXTENSIONS), Check.EXTENSIONS);
  }

  @Test
  void aSourceBeyondTheSampleRaisesNoFalseAlarm() {
    Runs.assertPasses(run(options(), 12, CLAIMS), CLAIMS);
  }

  @Test
  void aSourceBeyondTheSampleMustHaveTheSamplesGroups() {
    Report report = run(Runs.with(options(), "fault", "lost_null_group"), 12, Check.AGGREGATES);
    assertThat(Runs.onlyFailure(report, Check.AGGREGATES).detail()).contains("lost the group");
  }

  @Test
  void aSourceWithoutTheExtensionsSkipsTheirChecks() {
    Map<String, String> options =
        Map.of(
            "path",
            catalog.resolve("city/trips.arrow").toString(),
            "off",
            "fields,aggregates,top_n,runtime_filters,attributes");
    assertThat(run(options, 1000, CLAIMS).withStatus(Result.Status.SKIPPED))
        .extracting(Result::check)
        .containsExactly(CLAIMS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "trips.arrow"})
  void aSecretThatMayOccurByChanceGetsNoVerdict(String password) {
    Map<String, String> options =
        Map.of("path", catalog.resolve("city/trips.arrow").toString(), "password", password);
    Report report = run(options, 1000, Check.SECRETS, Check.BATCHES);

    Runs.assertPasses(report, Check.BATCHES);
    assertThat(Runs.resultOf(report, Check.SECRETS).status()).isEqualTo(Result.Status.SKIPPED);
  }

  @Test
  void aLibrarysErrorIsShownWithoutTheSecret() {
    Map<String, String> options =
        Map.of(
            "path",
            catalog.resolve(PASSWORD.substring(0, 13)).toString(),
            "password",
            PASSWORD.substring(0, 13));
    assertThat(Runs.onlyFailure(run(options, 1000, Check.SCHEMA), Check.SCHEMA).detail())
        .contains("<password> is not a table");
  }
}
