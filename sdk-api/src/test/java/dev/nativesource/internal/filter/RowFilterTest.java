package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.and;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.predicate.Predicates.or;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowFilterTest {
  private static final ColumnReference A = column("a");
  private static final ColumnReference B = column("b");

  private final Table table = new Table();

  @AfterEach
  void close() {
    table.close();
  }

  @Test
  void nanIsLargestAndZerosAreEqual() {
    double negativeNan = Double.longBitsToDouble(0xFFF8_0000_0000_0001L);
    table.add("a", ColumnType.DOUBLE, 1.0, Double.NaN, -0.0, negativeNan, null);
    assertRows(A.greaterThan(5), 1, 3);
    assertRows(A.equalTo(0), 2);
    assertRows(A.in(0.0, Double.NaN), 1, 2, 3);
    assertRows(not(A.nullSafeEqualTo(1)), 1, 2, 3, 4);
  }

  @Test
  void logicHasThreeValues() {
    table.add("a", ColumnType.BOOLEAN, true, true, false, null, null, null);
    table.add("b", ColumnType.BOOLEAN, true, null, null, true, false, null);
    assertRows(not(and(A, B)), 2, 4);
    assertRows(or(A, B), 0, 1, 3);
    assertRows(or(A, B).isNull(), 2, 4, 5);
    assertRows(A.isNull().greaterThan(B.isNull()), 3, 4);
    assertRows(not(A.in(false, null)));
    assertRows(not(A.in()), 0, 1, 2, 3, 4, 5);
  }

  @Test
  void decimalsCompareExactly() {
    table.add(
        "a", new ColumnType.Decimal(38, 18), decimals("10", "10.000000000000000001", "-1e19"));
    table.add("b", new ColumnType.Decimal(5, 2), decimals("10.00", "10.01", "-0.01"));
    assertRows(A.greaterThan(10), 1);
    assertRows(A.lessThan(B), 1, 2);
    assertRows(A.in(10, new BigDecimal("-1e19"), new BigDecimal("1e30")), 0, 2);
    assertRows(B.greaterThan(new BigDecimal("10.005")), 1);
    assertRows(B.lessThan(new BigDecimal("-0.005")), 2);
    assertRows(B.equalTo(10.01), 1);
  }

  @Test
  void aDoubleMakesTheComparisonOneOfDoubles() {
    long big = 1L << 53;
    table.add("a", ColumnType.LONG, big, big + 1, 10L);
    table.add("b", ColumnType.FLOAT, 0.1f, 16_777_216f, 0.5f);
    assertRows(A.equalTo((double) big), 0, 1);
    assertRows(A.in(big, 10.0), 0, 1, 2);
    assertRows(A.in(big, 10), 0, 2);
    assertRows(B.equalTo(0.1));
    assertRows(B.equalTo(0.1f), 0);
    assertRows(B.equalTo(16_777_217));
  }

  @Test
  void datesStandForTheirMidnight() {
    LocalDate eve = LocalDate.of(1969, 12, 31);
    table.add("a", ColumnType.DATE, eve, eve.plusDays(1), Integer.MAX_VALUE, Integer.MIN_VALUE);
    table.add("b", ColumnType.TIMESTAMP_NTZ, eve.atStartOfDay(), -1L, Long.MAX_VALUE - 1, 0L);
    assertRows(A.lessThan(eve.atTime(0, 1)), 0, 3);
    assertRows(A.equalTo("1970-01-01"), 1);
    assertRows(A.greaterThan(B), 1, 2);
    assertRows(B.equalTo(eve), 0);
  }

  @Test
  void timestampsIgnoreTheTimeZoneOfTheJvm() {
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
    try {
      table.add("a", ColumnType.TIMESTAMP, -2L, -1L, 0L);
      table.add("b", ColumnType.TIMESTAMP_NTZ, -2L, -1L, 0L);
      assertRows(A.equalTo(Instant.parse("1969-12-31T23:59:59.999999Z")), 1);
      assertRows(A.lessThan("1970-01-01 01:00:00+01:00"), 0, 1);
      assertRows(B.greaterThan(LocalDateTime.parse("1969-12-31T23:59:59.999998")), 1, 2);
    } finally {
      TimeZone.setDefault(original);
    }
  }

  @Test
  void intervals() {
    table.add("a", new ColumnType.YearMonthInterval(1, 1), 11, 12, 13);
    table.add("b", new ColumnType.DayTimeInterval(3, 3), -1L, 1_000_000L, null);
    assertRows(A.greaterThan(Period.ofYears(1)), 2);
    assertRows(B.lessThan(Duration.ofSeconds(1)), 0);
  }

  @Test
  void bytesAreUnsigned() {
    table.add("a", ColumnType.BINARY, new byte[] {0x7F}, new byte[] {-1, 0}, new byte[0], null);
    table.add("b", ColumnType.STRING, "\uFFFD", "\uD83D\uDE00", "z", "");
    assertRows(A.greaterThan(new byte[] {-1}), 1);
    assertRows(A.endsWith(new byte[] {0}), 1);
    assertRows(A.in(new byte[0], new byte[] {-1}), 2);
    assertRows(B.greaterThan("\uFFFD"), 1);
    assertRows(B.contains(""), 0, 1, 2, 3);
  }

  @Test
  void stringsThatDifferOnlyAfterSevenBytes() {
    table.add("a", ColumnType.STRING, "123456", "123456\0", "1234567", "1234567\0", "123456789");
    assertRows(A.equalTo("1234567"), 2);
    assertRows(A.greaterThan("1234567"), 3, 4);
    assertRows(A.in("123456", "1234567"), 0, 2);
    assertRows(A.greaterThan("12345678"), 4);
  }

  @Test
  void aNullStructMakesItsFieldsNull() {
    var inner = new ColumnType.Struct(List.of(Column.required("c", ColumnType.INTEGER)));
    var outer =
        new ColumnType.Struct(
            List.of(Column.optional("a", ColumnType.STRING), Column.optional("b", inner)));
    table.add("s", outer, List.of("x", List.of(1)), null, Arrays.asList("a", null));
    assertRows(column("s", "b", "c").equalTo(1), 0);
    assertRows(column("s", "b", "c").isNull(), 1, 2);
    assertRows(column("s", "a").equalTo("a"), 2);
    assertRows(column("s").isNotNull(), 0, 2);
  }

  @Test
  void aColumnOfTheNullType() {
    table.add("a", ColumnType.NULL, null, null).add("b", ColumnType.STRING, "x", null);
    assertRows(A.isNull(), 0, 1);
    assertRows(A.equalTo(1).or(not(A)));
    assertRows(A.nullSafeEqualTo(B), 1);
  }

  @Test
  void anEmptyBatchAndAnEmptyFilter() {
    table.add("a", ColumnType.STRING);
    assertRows(A.equalTo(""));
    assertThat(RowFilter.compile(List.of(), table.schema()).select(2, List.of()))
        .containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {-1, 5, Integer.MAX_VALUE})
  void anOffsetOutsideItsBufferIsAFault(int offset) {
    table.add("a", ColumnType.STRING, "ab", "cd");
    table.arrays.get(0).buffer(0).setInt(4, offset);
    assertThatThrownBy(() -> table.select(A.contains("c")))
        .isInstanceOf(Fault.class)
        .hasMessage(
            "in column a, expected ascending offsets from 0 to 4 but found 0 and %d at row 0",
            offset);
  }

  @Test
  void anInOfOneHundredThousandValues() {
    table.add("a", ColumnType.LONG, 0L, 1L, 199_998L, 200_000L);
    table.add("b", ColumnType.STRING, "k0", "k1", "k199998", "k");
    assertRows(A.in(IntStream.range(0, 100_000).mapToObj(i -> 2 * i).toList()), 0, 2);
    assertRows(B.in(IntStream.range(0, 100_000).mapToObj(i -> "k" + 2 * i).toList()), 0, 2);
  }

  @Test
  void chainsBuiltInALoop() {
    table.add("a", ColumnType.INTEGER, 0, 19_999, 20_000, null);
    Predicate any = A.equalTo(0);
    Predicate none = A.notEqualTo(0);
    for (int i = 1; i < 20_000; i++) {
      any = any.or(A.equalTo(i));
      none = A.notEqualTo(i).and(none);
    }
    assertRows(any, 0, 1);
    assertRows(none, 2);
  }

  @Test
  void threadsShareOneFilter() {
    table.add("a", ColumnType.STRING, IntStream.range(0, 5000).mapToObj(i -> "k" + i).toArray());
    table.add("b", ColumnType.INTEGER, IntStream.range(0, 5000).boxed().toArray());
    Predicate predicate = A.in("k7", "k4999").or(B.lessThan(new BigDecimal("0.5")));
    RowFilter filter = RowFilter.compile(List.of(predicate.bind(table.schema())), table.schema());
    assertThat(IntStream.range(0, 200).parallel().mapToObj(i -> filter.select(5000, table.arrays)))
        .allSatisfy(rows -> assertThat(rows).containsExactly(0, 7, 4999));
  }

  private void assertRows(Predicate predicate, int... rows) {
    assertThat(table.select(predicate)).as("%s", predicate).isEqualTo(rows);
  }

  private static Object[] decimals(String... values) {
    return Arrays.stream(values).map(BigDecimal::new).toArray();
  }
}
