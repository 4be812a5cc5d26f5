package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.BYTE;
import static dev.nativesource.schema.ColumnType.CALENDAR_INTERVAL;
import static dev.nativesource.schema.ColumnType.DATE;
import static dev.nativesource.schema.ColumnType.DOUBLE;
import static dev.nativesource.schema.ColumnType.FLOAT;
import static dev.nativesource.schema.ColumnType.INTEGER;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.SHORT;
import static dev.nativesource.schema.ColumnType.TIMESTAMP;
import static dev.nativesource.schema.ColumnType.TIMESTAMP_NTZ;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.pack;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.RawArray;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Types that are narrower than the declared one, or in another unit. */
class WideningTest extends BoundaryTest {
  private static final long DAY_MILLIS = 86_400_000;
  private static final ColumnType MONEY = new ColumnType.Decimal(10, 2);
  private static final ColumnType DURATION = new ColumnType.DayTimeInterval(0, 3);

  static Stream<Arguments> valuesThatFit() {
    return Stream.of(
        arguments(SHORT, fixed("c", 1, -128, 127), listOf(-128, 127)),
        arguments(SHORT, fixed("C", 1, 0, 255), listOf(0, 255)),
        arguments(INTEGER, fixed("s", 2, -32768, 32767), listOf(-32768, 32767)),
        arguments(INTEGER, fixed("S", 2, 0, 65535), listOf(0, 65535)),
        arguments(LONG, fixed("c", 1, -1, 1), listOf(-1, 1)),
        arguments(LONG, ints(Integer.MIN_VALUE, 1), listOf(Integer.MIN_VALUE, 1)),
        arguments(LONG, fixed("I", 4, 0, 0xffffffffL), listOf(0, 0xffffffffL)),
        arguments(LONG, fixed("L", 8, 0, Long.MAX_VALUE), listOf(0, Long.MAX_VALUE)),
        arguments(
            new ColumnType.Decimal(20, 0),
            fixed("L", 8, 1, -1),
            listOf(BigDecimal.ONE, new BigDecimal("18446744073709551615"))),
        arguments(FLOAT, fixed("e", 2, 0x3e00, 0x7e00), listOf(1.5f, Float.NaN)),
        arguments(DOUBLE, fixed("f", 4, 0x3dcccccd, 0x80000000L), listOf((double) 0.1f, -0.0)),
        arguments(DATE, fixed("tdm", 8, -DAY_MILLIS, 2 * DAY_MILLIS), listOf(-1, 2)),
        arguments(TIMESTAMP, fixed("tss:UTC", 8, -1, 2), listOf(-1_000_000, 2_000_000)),
        arguments(TIMESTAMP, fixed("tsm:UTC", 8, -1, 2), listOf(-1000, 2000)),
        arguments(TIMESTAMP_NTZ, fixed("tsm:", 8, -1, 2), listOf(-1000, 2000)),
        arguments(TIMESTAMP_NTZ, fixed("tsn:", 8, -1000, 2000), listOf(-1, 2)),
        arguments(DURATION, fixed("tDs", 8, -1, 2), listOf(-1_000_000, 2_000_000)),
        arguments(DURATION, fixed("tDm", 8, -1, 2), listOf(-1000, 2000)),
        arguments(
            CALENDAR_INTERVAL, fixed("tiM", 4, -1, 2), listOf(listOf(-1, 0, 0), listOf(2, 0, 0))),
        arguments(
            CALENDAR_INTERVAL,
            new RawArray("tiD", 2, null, pack(4, -1, -2, 3, 4)),
            listOf(listOf(0, -1, -2_000_000), listOf(0, 3, 4_000_000))),
        arguments(MONEY, fixed("d:9,2,32", 4, -1, 250), money("-0.01", "2.50")),
        arguments(MONEY, fixed("d:10,2,64", 8, -1, 250), money("-0.01", "2.50")),
        arguments(MONEY, fixed("d:10,2,128", 16, -1, 250), money("-0.01", "2.50")),
        arguments(MONEY, fixed("d:5,2", 16, -1, 250), money("-0.01", "2.50")),
        arguments(MONEY, fixed("d:5,1", 16, -1, 250), money("-0.10", "25.00")),
        arguments(MONEY, fixed("d:10,2,256", 32, -1, 250), money("-0.01", "2.50")));
  }

  private static List<BigDecimal> money(String... amounts) {
    return Arrays.stream(amounts).map(BigDecimal::new).toList();
  }

  @ParameterizedTest
  @MethodSource("valuesThatFit")
  void valuesThatFitAreWidenedAtAnyLevel(ColumnType type, RawArray array, List<Object> expected) {
    assertThat(read(type, array)).isEqualTo(expected);
    assertThat(read(arrayOf(type), list(array, 0, 2))).containsExactly(expected);
    assertThat(read(type, ints(1, 0).dictionary(array))).isEqualTo(Lists.reversed(expected));
    assertThat(read(type, array.slice(1, 1))).containsExactly(Lists.last(expected));
  }

  /** In each, the first value does not fit, and the second is zero. */
  static Stream<Arguments> valuesThatDoNotFit() {
    List<BigInteger> huge = List.of(BigInteger.ONE.shiftLeft(128), BigInteger.ZERO);
    return Stream.of(
        arguments(BYTE, fixed("C", 1, 128, 0)),
        arguments(SHORT, fixed("S", 2, 32768, 0)),
        arguments(INTEGER, fixed("I", 4, 1L << 31, 0)),
        arguments(LONG, fixed("L", 8, Long.MIN_VALUE, 0)),
        arguments(DATE, fixed("tdm", 8, DAY_MILLIS << 31, 0)),
        arguments(DATE, fixed("tdm", 8, 1, 0)),
        arguments(TIMESTAMP, fixed("tsm:UTC", 8, Long.MAX_VALUE / 1000 + 1, 0)),
        arguments(TIMESTAMP, fixed("tss:UTC", 8, Long.MIN_VALUE / 1_000_000 - 1, 0)),
        arguments(TIMESTAMP, fixed("tsn:UTC", 8, 1001, 0)),
        arguments(DURATION, fixed("tDn", 8, -1, 0)),
        arguments(MONEY, fixed("d:18,2,64", 8, 10_000_000_000L, 0)),
        arguments(MONEY, fixed("d:20,2", 16, -10_000_000_000L, 0)),
        arguments(MONEY, fixed("d:10,0", 16, 100_000_000, 0)),
        arguments(MONEY, fixed("d:10,3", 16, 1001, 0)),
        arguments(MONEY, fixed("d:60,2,256", 32, huge)));
  }

  @ParameterizedTest
  @MethodSource("valuesThatDoNotFit")
  void aValueThatDoesNotFitIsAnError(ColumnType type, RawArray array) {
    assertFails(CONTRACT_VIOLATED, () -> read(type, array), "column c", "expected", "found");
  }

  @ParameterizedTest
  @MethodSource("valuesThatDoNotFit")
  void aValueThatNoRowShowsNeedNotFit(ColumnType type, RawArray array) {
    List<Object> zero = read(type, array.slice(1, 1));
    assertThat(zero).hasSize(1).doesNotContainNull();
    assertThat(read(type, array.slice(0, 2).nullsAt(0))).containsExactly(null, zero.get(0));
    array.buffer(0, null).nullCount(0);
    assertThat(read(type, ints(1).dictionary(array))).isEqualTo(zero);
    assertThat(read(structOf(optional("x", type)), struct(array.named("x")).nullsAt(0)))
        .containsExactly(null, zero);
    assertThat(read(arrayOf(type), list(array, 0, 1, 2).nullsAt(0))).containsExactly(null, zero);
  }
}
