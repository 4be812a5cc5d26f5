package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.scan.Aggregate.count;
import static dev.nativesource.scan.Aggregate.max;
import static dev.nativesource.scan.Aggregate.sum;
import static dev.nativesource.scan.SortKey.ascending;
import static dev.nativesource.scan.SortKey.descending;
import static dev.nativesource.testlibrary.Rows.listOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.memory.OutOfMemoryException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a source that takes every pushdown does for a scan, and for an engine's reader. */
class SourceWorkTest extends BoundaryTest {
  record Place(String zone, double distance) {}

  record Trip(long id, String city, Long fare, Place pickup) {}

  private final List<NativeSource> opened = new ArrayList<>();
  private final Metrics metrics = new Metrics();
  private final ReadOptions measured = ReadOptions.defaults().withMetrics(metrics);
  @TempDir Path directory;
  private Path file;

  /** Two partitions of 50 trips, whose cities go round. */
  @BeforeEach
  void writeTrips() throws IOException {
    List<String> cities = Arrays.asList("Oslo", "Rome", null, "Oslo", "Lima");
    List<Trip> trips =
        IntStream.range(0, 100)
            .mapToObj(i -> new Trip(i, cities.get(i % 5), 2L * i, new Place("z" + i, i)))
            .toList();
    file = Files.createDirectory(directory.resolve("taxi")).resolve("trips.arrow");
    ReferenceSource.write(file, Trip.class, List.of(trips.subList(0, 50), trips.subList(50, 100)));
  }

  @AfterEach
  void closeSources() {
    opened.forEach(NativeSource::close);
  }

  private Scan trips(String... options) {
    opened.add(ReferenceSource.open(file, options));
    return opened.get(opened.size() - 1).scan().withOptions(measured);
  }

  private long rowsSent() {
    return metrics.totals().get("rows_sent");
  }

  private List<List<Object>> read(List<Partition> partitions, ReadOptions options) {
    return partitions.stream()
        .map(partition -> Partition.fromBytes(partition.toBytes()))
        .flatMap(
            it ->
                Rows.drain(
                    it.open(
                        allocator,
                        options.withDiscovery(TestLibrary.discovery(ReferenceSource.LIBRARY))))
                    .stream())
        .toList();
  }

  @Test
  void aCountAndATopNFetchOnlyWhatTheyNeed() {
    assertThat(trips().where(column("fare").greaterThan(10)).count()).isEqualTo(94);
    assertThat(rowsSent()).isEqualTo(2);
    assertThat(firsts(trips().orderBy(descending("pickup", "distance")).limit(3)))
        .isEqualTo(listOf(99, 98, 97));
    assertThat(rowsSent()).isEqualTo(2 + 6);
  }

  @Test
  void stepsAfterAnAggregateApplyToItsResult() {
    record Total(String city, long trips, long sumFare) {}
    Scan totals = trips().groupBy("city").aggregate(count().as("trips"), sum("fare"), max("id"));

    assertThat(totals.schema())
        .hasToString("city string, trips bigint not null, sum_fare bigint, max_id bigint");
    assertThat(
            totals
                .where(column("trips").lessThan(40))
                .orderBy(descending("max_id"))
                .limit(2)
                .records(Total.class))
        .containsExactly(new Total("Lima", 20, 2060), new Total(null, 20, 1980));
    assertThat(totals.count()).isEqualTo(4);
    assertThat(trips().groupBy("city").aggregate().limit(3).count()).isEqualTo(3);
    assertThat(firsts(trips().limit(60).aggregate(max("id")))).isEqualTo(listOf(59));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "aggregates"})
  void onlyATotalThatDoesNotFitOverflows(String off) throws IOException {
    Trip most = new Trip(Long.MAX_VALUE, "", Long.MAX_VALUE, null);
    Trip least = new Trip(1, "", -Long.MAX_VALUE, null);
    ReferenceSource.write(file, Trip.class, List.of(List.of(most, most), List.of(least)));
    Scan scan = trips("off", off).parallelism(2);

    assertThat(firsts(scan.aggregate(sum("fare")))).containsExactly(Long.MAX_VALUE);
    assertFails(
        LIMIT_EXCEEDED,
        () -> rows(scan.aggregate(sum("id"))),
        "sum(id) overflows its type, bigint");
  }

  @Test
  void whatHasNoExactAnswerIsRefusedByName() {
    Scan collated =
        open(script().declares(Column.optional("name", new ColumnType.Text("UTF8_LCASE")))).scan();
    assertFails(
        INVALID_ARGUMENT,
        () -> collated.groupBy("name").aggregate(),
        "group by name",
        "UTF8_LCASE");
    assertFails(
        INVALID_ARGUMENT, () -> collated.aggregate(max("name")), "name", "cannot be compared");
    assertThat(collated.aggregate(count("name")).schema().names()).containsExactly("count_name");

    Scan scan = trips();
    assertFails(INVALID_ARGUMENT, () -> scan.orderBy(ascending("pickup")), "order by pickup");
    assertFails(INVALID_ARGUMENT, () -> scan.aggregate(sum("city")), "cannot sum city");
    assertFails(INVALID_ARGUMENT, () -> scan.aggregate(sum("pickup", "miles")), "pickup.miles");
    assertFails(INVALID_ARGUMENT, () -> scan.orderBy(ascending("id")).rows(), "needs a limit");
    for (Scan reduced : List.of(scan.aggregate(count()), scan.orderBy(ascending("id")).limit(1))) {
      assertFails(INVALID_ARGUMENT, reduced::partitions, "split into partitions");
      assertFails(INVALID_ARGUMENT, reduced::reader, "pushAggregates");
      assertFails(INVALID_ARGUMENT, reduced::stream, "be a stream");
    }
    assertFails(
        INVALID_ARGUMENT, () -> scan.select(pickup("miles:double")), "no field pickup.miles");
    assertFails(
        INVALID_ARGUMENT, () -> scan.select(pickup("zone:int")), "pickup.zone is of type string");
    assertFails(
        INVALID_ARGUMENT, () -> scan.select(pickup("distance:double,zone:string")), "order");
  }

  private static SourceSchema pickup(String fields) {
    return SourceSchema.of(Column.optional("pickup", ColumnType.parse("struct<" + fields + ">")));
  }

  @Test
  void aTopNHoldsLittleAndGroupsCountAgainstTheAllocator() {

    Scan scan = open(script().option("shape", "string1").option("batches", 300)).scan();
    try (var limited = allocator.newChildAllocator("limited", 0, 1 << 20)) {
      assertThat(Rows.firstColumn(scan.orderBy(descending("c0")).limit(2).read(limited)))
          .containsExactly("value-999", "value-999");
    }
    try (var limited = allocator.newChildAllocator("limited", 0, 600 << 10)) {
      assertThatThrownBy(
              () -> Rows.drain(scan.groupBy("c0").aggregate(max("c0"), count()).read(limited)))
          .isInstanceOf(OutOfMemoryException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"'', false", "filters, true", "'filters,fields', true", "'filters,columns', true"})
  void partitionsGivePrunedStructsAndWhatTheFilterNeeds(String off, boolean remains) {
    try (Reader reader =
        trips("off", off).where(column("pickup", "distance").lessThan(1.0)).reader()) {
      reader.selectFields(List.of(column("pickup", "zone")));

      assertThat(reader.pushdown().schema().columns().get(0).type())
          .hasToString(remains ? "struct<zone:string,distance:double>" : "struct<zone:string>");
      assertThat(read(reader.planPartitions(), measured).get(0))
          .containsExactly(remains ? List.of("z0", 0.0) : List.of("z0"));
      assertThat(read(reader.planExactPartitions(), measured))
          .containsExactly(List.of(List.of("z0")));
    }
  }

  @Test
  void aReaderGivesPartialRowsOrIsAsBefore() {
    List<Aggregate> aggregates = List.of(count(), sum("fare"));
    try (Reader reader = trips("keys", "city").reader()) {
      assertThat(reader.pushAggregates(List.of(column("pickup")), aggregates)).isFalse();
      assertThat(reader.pushAggregates(List.of(column("city")), aggregates)).isTrue();

      assertThat(reader.pushdown().schema())
          .hasToString("group_0 string, aggregate_0 bigint not null, aggregate_1 decimal(38,0)");
      assertThat(read(reader.planPartitions(), measured))
          .hasSize(8)
          .contains(listOf("Rome", 10, new BigDecimal(470)));
      assertThat(reader.layout().keyColumns()).isEmpty();
      assertThat(reader.runtimeFilterColumns()).isEmpty();
      assertFails(INVALID_ARGUMENT, () -> reader.limit(1), "has taken aggregates");
    }
    for (Scan scan :
        List.of(
            trips("off", "aggregates"),
            trips("off", "filters").where(column("id").lessThan(1000)),
            trips().limit(1000))) {
      try (Reader reader = scan.reader()) {
        assertThat(reader.pushAggregates(List.of(), aggregates)).isFalse();
        reader.select(List.of("id"));
        assertThat(read(reader.planPartitions(), measured)).hasSize(100);
      }
    }
  }

  @Test
  void runtimeFiltersReachOnlyPartitionsThatGiveEveryRow() throws Exception {
    ReadOptions filtered =
        measured.withRuntimeFilters(
            List.of(
                copy(RuntimeFilter.keys(column("id"), new long[] {70, 3, 0, 3, 99, 1, -5})),
                copy(
                    RuntimeFilter.keys(
                        column("city"), List.of("Oslo".getBytes(UTF_8), "Lima".getBytes(UTF_8)))),
                copy(RuntimeFilter.of(column("id").greaterThan(0).and(column("unknown").isNull()))),
                RuntimeFilter.keys(column("city"), new long[] {1}),
                RuntimeFilter.keys(column("fare"), new long[0])));
    Scan scan = trips().select("id", "city").withOptions(filtered);

    assertThat(firsts(scan)).isEqualTo(listOf(3, 70, 99));
    assertThat(read(scan.partitions(), filtered)).hasSize(3);
    assertThat(read(scan.limit(10).partitions(), filtered)).hasSize(20);
    assertThat(read(trips("off", "runtime_filters").partitions(), filtered)).hasSize(100);
    assertThat(firsts(trips("off", "aggregates").withOptions(filtered).aggregate(count("id"))))
        .isEqualTo(listOf(100));
    try (Reader reader = scan.reader()) {
      assertThat(reader.runtimeFilterColumns()).contains(column("id"));
      assertThat(reader.pushTopN(List.of(descending("id")), 2)).isTrue();
      assertThat(reader.runtimeFilterColumns()).isEmpty();
      assertThat(read(reader.planPartitions(), filtered)).hasSize(4);
    }
  }

  private static RuntimeFilter copy(RuntimeFilter filter) throws Exception {
    return (RuntimeFilter) StoredFormatTest.copy(filter);
  }

  @Test
  void aLayoutTellsWhichPartitionsMayMatch() {
    try (Reader reader =
        trips("keys", "city", "order", "fare", "hosts", "a,b").select("id").reader()) {
      ScanLayout layout = reader.layout();
      Function<RuntimeFilter, List<Object>> cities =
          filter ->
              layout.mayMatch(List.of(filter)).stream()
                  .mapToObj(i -> layout.partitions().get(i).keyValues().get(0).value())
                  .toList();

      assertThat(layout.keyColumns()).containsExactly("city");
      assertThat(layout.order()).containsExactly(ascending("fare").withNullsFirst());
      assertThat(layout.partitions())
          .hasSameSizeAs(reader.planPartitions())
          .allSatisfy(it -> assertThat(it.hosts()).containsExactly("a", "b"));
      assertThat(
              layout.partitions().stream()
                  .mapToLong(it -> it.statistics().rows().orElseThrow())
                  .sum())
          .isEqualTo(100);
      assertThat(
              cities.apply(
                  RuntimeFilter.of(column("city").greaterThan("P").and(column("id").isNull()))))
          .containsExactly("Rome", "Rome");
      assertThat(cities.apply(RuntimeFilter.of(column("city").isNull())))
          .containsExactly(null, null);
      assertThat(cities.apply(RuntimeFilter.keys(column("city"), List.of("Lima".getBytes(UTF_8)))))
          .containsExactly("Lima", "Lima");
      assertThat(cities.apply(RuntimeFilter.keys(column("id"), new long[0]))).hasSize(8);
    }
    try (Reader reader = trips("keys", "fare").reader()) {
      assertThat(
              reader
                  .layout()
                  .mayMatch(
                      List.of(
                          RuntimeFilter.keys(column("fare"), new long[] {2, 3, 4, 100}),
                          RuntimeFilter.of(column("fare").lessThan(50))))
                  .cardinality())
          .isEqualTo(2);
    }
    try (Reader reader = trips("off", "attributes").reader()) {
      assertThat(reader.layout().partitions())
          .containsExactly(PartitionAttributes.UNKNOWN, PartitionAttributes.UNKNOWN);
    }
  }

  @Test
  void aCatalogListsTablesAndOpensThem() {
    Catalog catalog;
    NativeSource table;
    try (NativeSource source = ReferenceSource.open(directory, "password", "hunter2")) {
      catalog = source.catalog();
      assertThat(catalog.namespaces()).containsExactlyInAnyOrder(List.of(), List.of("taxi"));
      assertThat(catalog.tables(List.of("taxi"))).containsExactly("trips");
      assertThat(catalog.tables(List.of("bus"))).isEmpty();
      assertThat(catalog.findTable(List.of("taxi"), "trips"))
          .contains(Map.of("path", file.toString(), "password", "hunter2"));
      assertFails(
          INVALID_ARGUMENT, () -> catalog.open(List.of("taxi"), "Trips"), "no table taxi.Trips");
      table = catalog.open(List.of("taxi"), "trips");
    }
    try (table) {
      assertThat(table.scan().count()).isEqualTo(100);
      assertFails(UNSUPPORTED_OPERATION, table::catalog, "CATALOG");
      assertFails(CLOSED, catalog::namespaces);
    }
  }
}
