package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CLOSED;
import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.DOUBLE;
import static dev.nativesource.schema.ColumnType.INTEGER;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.RawArrays.binaries;
import static dev.nativesource.testlibrary.RawArrays.doubles;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.map;
import static dev.nativesource.testlibrary.RawArrays.nulls;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.scan.RowCursor;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Ledger;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records and row cursors: how they find their columns, fail, and free what they hold. */
class RecordsTest extends BoundaryTest {
  private record Id(long id) {}

  private record Text(String c) {}

  private static <T extends Record> List<T> records(Scan scan, Class<T> type) {
    return scan.records(type).toList();
  }

  private Scan scanOf(ColumnType type, RawArray values) {
    return open(oneColumn(optional("c", type), values)).scan();
  }

  @Test
  void namesMatchWithoutCaseOrUnderscoresAndOtherColumnsAreNotRead() {
    record Trip(double totalFare, long trip_id) {}
    Script script =
        script()
            .declares(
                optional("TripId", LONG), optional("note", STRING), optional("total_fare", DOUBLE))
            .sends(
                struct(
                    range(0, 3).named("TripId"),
                    binaries("u", Collections.nCopies(3, new byte[] {-1})).named("note"),
                    doubles(5, 11, 12).named("total_fare")));
    Scan scan = open(script).scan().where(column("total_fare").greaterThan(10.0));
    assertThat(records(scan, Trip.class)).containsExactly(new Trip(11, 1), new Trip(12, 2));
    assertThat(records(scan.limit(1), Trip.class)).containsExactly(new Trip(11, 1));
  }

  @Test
  void aRecordWithoutComponentsCountsRows() {
    record Row() {}
    assertThat(records(open(ids().stream(idBatch(0, 2), idBatch(2, 5))).scan(), Row.class))
        .hasSize(5);
  }

  @Test
  void aRecordThatDoesNotMatchFailsBeforeAnyRead() {
    record Missing(long fare) {}
    record Narrow(int id) {}
    record Rounded(double id) {}
    record Node(long id, List<Node> children) {}
    Scan scan = open(ids().stream(fail("never read"))).scan();
    assertFails(INVALID_ARGUMENT, () -> scan.records(Missing.class), "Missing.fare", "(id)");
    assertFails(UNSUPPORTED_TYPE, () -> scan.records(Narrow.class), "bigint", "Narrow.id", "Long");
    assertFails(UNSUPPORTED_TYPE, () -> scan.records(Rounded.class), "Rounded.id");
    assertFails(INVALID_ARGUMENT, () -> scan.select().records(Id.class), "Id.id");
    Scan tree = open(script().declares(ID, optional("children", arrayOf(structOf(ID))))).scan();
    assertFails(UNSUPPORTED_TYPE, () -> tree.records(Node.class), "Node is recursive");
  }

  @Test
  void anAmbiguousColumnFailsUntilOneIsSelected() {
    Script script =
        script()
            .declares(ID, optional("_ID", LONG))
            .sends(struct(longs(1).named("id"), longs(2).named("_ID")));
    Scan scan = open(script).scan();
    assertFails(INVALID_ARGUMENT, () -> scan.records(Id.class), "ambiguous", "(id, _ID)");
    assertThat(records(scan.select("_ID"), Id.class)).containsExactly(new Id(2));
  }

  @Test
  void aNestedRecordTakesOnlyTheFieldsThatItNames() {
    record Point(long y) {}
    record Shape(Point c) {}
    RawArray points = struct(strings("a", "b").named("x"), ints(7, 0).nullsAt(1).named("Y"));
    ColumnType type = structOf(optional("x", STRING), optional("Y", INTEGER));
    assertFails(INVALID_ARGUMENT, () -> records(scanOf(type, points), Shape.class), "column c.Y");
    assertThat(records(scanOf(type, points.nullsAt(1)), Shape.class))
        .containsExactly(new Shape(new Point(7)), new Shape(null));
  }

  @Test
  void aValueThatItsComponentCannotHoldFailsByName() {
    record Count(int c) {}
    record Day(DayOfWeek c) {}
    record Prices(Map<String, Long> c) {}
    Iterator<Count> counts = scanOf(INTEGER, ints(4, 0).nullsAt(1)).records(Count.class).iterator();
    assertThat(counts.next()).isEqualTo(new Count(4));
    assertFails(INVALID_ARGUMENT, counts::next, "column c has a null", "Count.c", "Integer");
    Scan days = scanOf(STRING, strings("MONDAY", "monday"));
    assertFails(INVALID_ARGUMENT, () -> records(days, Day.class), "column c", "'monday'", "SUNDAY");
    Scan twice = scanOf(mapOf(STRING, LONG), map(strings("a", "a"), longs(1, 2), 0, 2));
    assertFails(INVALID_ARGUMENT, () -> records(twice, Prices.class), "column c", "key twice");
    Scan wide = scanOf(new ColumnType.Decimal(9, 0), fixed("d:9,0", 16, 1L << 32));
    assertThatThrownBy(() -> records(wide, Count.class)).hasMessageContaining("column c");
  }

  @Test
  void aListFitsASetUnlessAnElementComesTwice() {
    record Tags(Set<String> c) {}
    Scan scan = scanOf(arrayOf(STRING), list(strings("b", "a", "a", "a"), 0, 2, 4));
    Iterator<Tags> tags = scan.records(Tags.class).iterator();
    assertThat(tags.next().c()).containsExactly("b", "a");
    assertFails(INVALID_ARGUMENT, tags::next, "column c", "element twice");
  }

  @Test
  void malformedValuesAreRefusedWithoutFullChecks() {
    record Numbers(List<Long> c) {}
    Scan bytes = scanOf(STRING, binaries("u", List.of(new byte[] {'a', (byte) 0xC3})));
    assertFails(CONTRACT_VIOLATED, () -> records(bytes, Text.class), "column c", "UTF-8");
    Scan text = scanOf(STRING, strings("a", "b").buffer(1, pack(4, 0, 1 << 30, 2)));
    assertFails(CONTRACT_VIOLATED, () -> records(text, Text.class), "column c", "offset");
    Scan lists = scanOf(arrayOf(LONG), list(longs(1, 2), 0, 1 << 30, 2));
    assertFails(CONTRACT_VIOLATED, () -> records(lists, Numbers.class), "column c", "offset");
  }

  @Test
  void aVoidColumnIsNullOfAnyClass() {
    record Words(List<String> c) {}
    record Count(int c) {}
    assertThat(records(scanOf(ColumnType.NULL, nulls(1)), Text.class))
        .containsExactly(new Text(null));
    assertThat(records(scanOf(arrayOf(ColumnType.NULL), list(nulls(2), 0, 2)), Words.class))
        .containsExactly(new Words(Collections.nCopies(2, null)));
    assertFails(UNSUPPORTED_TYPE, () -> scanOf(ColumnType.NULL, nulls(1)).records(Count.class));
  }

  @Test
  void encodingsAndUnsignedIntegersWiden() {
    record Wide(long c) {}
    record Exact(BigDecimal c) {}
    assertThat(records(scanOf(STRING, ints(1, 0).dictionary(strings("a", "b"))), Text.class))
        .containsExactly(new Text("b"), new Text("a"));
    assertThat(records(scanOf(ColumnType.SHORT, fixed("C", 1, 255)), Wide.class))
        .containsExactly(new Wide(255));
    Scan unsigned = scanOf(new ColumnType.Decimal(20, 0), fixed("L", 8, -1));
    assertFails(UNSUPPORTED_TYPE, () -> unsigned.records(Wide.class), "BigDecimal");
    assertThat(records(unsigned, Exact.class))
        .containsExactly(new Exact(new BigDecimal("18446744073709551615")));
  }

  /** The test's end checks the ledger, and none of these streams is closed by its caller. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aStreamThatEndsOrFailsFreesEverything(int threads) {
    record Checked(long id) {
      Checked {
        if (id == 3) {
          throw new IllegalStateException("unlucky");
        }
      }
    }
    Script script = ids().option("partitions", 2).stream(idBatch(0, 2), idBatch(2, 5));
    Scan scan = open(script).scan().parallelism(threads);
    assertThat(scan.records(Id.class).mapToLong(Id::id).sum()).isEqualTo(20);
    assertThatThrownBy(() -> records(scan, Checked.class)).hasMessage("unlucky");
    assertThatThrownBy(() -> scan.records(Id.class).forEach(it -> new Checked(it.id())))
        .hasMessage("unlucky");
    Scan broken = open(ids().stream(idBatch(0, 2), fail("disk"))).scan().parallelism(threads);
    assertFails(SOURCE_FAILED, () -> records(broken, Id.class), "disk");
  }

  @Test
  void aClosedStreamFreesItsBatchAndGivesNoMore() {
    Stream<Id> stream = open(ids().stream(idBatch(0, 9))).scan().records(Id.class);
    Iterator<Id> ids = stream.iterator();
    assertThat(ids.next()).isEqualTo(new Id(0));
    stream.close();
    assertFails(CLOSED, ids::next);
  }

  @Test
  void anAbandonedStreamIsFreed() throws InterruptedException {
    Script script = ids().stream(idBatch(0, 9), idBatch(9, 10));
    assertThat(open(script).scan().records(Id.class).findFirst()).contains(new Id(0));
    await(
        () -> {
          System.gc();
          Ledger ledger = script.ledger();
          return ledger.count("live_streams") == 0 && ledger.count("live_batches") == 0;
        });
  }

  @Test
  void aCursorHasARowOnlyBetweenItsStartAndItsEnd() {
    RowCursor rows = scanOf(INTEGER, ints(4, 0).nullsAt(1)).rows();
    assertFails(INVALID_ARGUMENT, () -> rows.getInt(0), "next");
    assertThat(rows.next()).isTrue();
    assertThat(List.of(rows.getInt(0), rows.getLong("C"), rows.getDouble("_c"), rows.getObject(0)))
        .isEqualTo(List.of(4, 4L, 4.0, 4));
    assertFails(UNSUPPORTED_TYPE, () -> rows.getFloat(0), "column c", "float");
    assertFails(UNSUPPORTED_TYPE, () -> rows.getString(0), "column c", "String");
    assertFails(INVALID_ARGUMENT, () -> rows.getInt(1), "from 0 to 0");
    assertFails(INVALID_ARGUMENT, () -> rows.getInt("d"), "no column for d");
    assertThat(rows.next()).isTrue();
    assertThat(rows.isNull("c")).isTrue();
    assertThat(rows.get(0, Long.class)).isNull();
    assertFails(INVALID_ARGUMENT, () -> rows.getInt(0), "column c has a null");
    assertThat(rows.next()).isFalse();
    assertThat(rows.next()).isFalse();
    assertFails(INVALID_ARGUMENT, () -> rows.getInt(0), "past its last row");
    rows.close();
    rows.close();
    assertFails(CLOSED, rows::next);
    assertFails(CLOSED, () -> rows.getInt(0));
  }

  @Test
  void closingStopsARead() throws InterruptedException {
    Script script = ids().stream("await_interrupt", idBatch(0, 1));
    RowCursor rows = open(script).scan().rows();
    var read = CompletableFuture.supplyAsync(rows::next, task -> new Thread(task).start());
    await(() -> script.ledger().count("waiting_calls") == 1);
    rows.close();
    assertThatThrownBy(read::get).cause().hasMessageMatching(".*(was cancelled|is closed)");
  }

  @Test
  void closeMayRaceWithTheGetters() {
    Script script = script().option("shape", "mixed16").option("partitions", 200);
    Scan scan = open(script.option("batches", 200)).scan();
    var random = new Random(1);
    for (int round = 0; round < 20; round++) {
      RowCursor rows = scan.rows();
      Runnable drain =
          () -> {
            while (rows.next()) {
              for (int column = 0; column < 16; column++) {
                rows.getObject(column);
              }
            }
          };
      var read = CompletableFuture.runAsync(drain, task -> new Thread(task).start());
      LockSupport.parkNanos(random.nextInt(20_000_000));
      rows.close();
      assertThatThrownBy(read::get).cause().hasMessageMatching(".*(was cancelled|is closed)");
    }
  }
}
