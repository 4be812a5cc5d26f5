package dev.nativesource.testlibrary;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Draws types, and values of them in the form that {@link Rows} reads. */
public final class RandomValues {
  /** Every basic type that has no children. */
  public static final List<ColumnType> LEAVES =
      List.of(
          ColumnType.NULL,
          ColumnType.BOOLEAN,
          ColumnType.BYTE,
          ColumnType.SHORT,
          ColumnType.INTEGER,
          ColumnType.LONG,
          ColumnType.FLOAT,
          ColumnType.DOUBLE,
          new ColumnType.Decimal(7, 2),
          new ColumnType.Decimal(18, 0),
          new ColumnType.Decimal(38, 10),
          ColumnType.STRING,
          new ColumnType.Text("UTF8_LCASE"),
          ColumnType.BINARY,
          ColumnType.DATE,
          ColumnType.TIMESTAMP,
          ColumnType.TIMESTAMP_NTZ,
          new ColumnType.YearMonthInterval(0, 1),
          new ColumnType.DayTimeInterval(1, 3),
          ColumnType.CALENDAR_INTERVAL);

  /** The other types that have no children. */
  public static final List<ColumnType> ARROW_LEAVES =
      Stream.of(
              "timestamp(0)",
              "timestamp(6, 'Europe/Paris')",
              "timestamp(9)",
              "timestamp_ntz(3)",
              "duration(0)",
              "duration(9)",
              "time(0)",
              "time(3)",
              "time(6)",
              "time(9)",
              "float16",
              "binary(1)",
              "binary(5)",
              "decimal(39,0)",
              "decimal(76,20)",
              "uuid",
              "json")
          .map(ColumnType::parse)
          .toList();

  private static final List<String> CHARACTERS = List.of("a", "b", "Z", " ", "\0", "é", "語", "😀");

  private final Random random;

  private final boolean arrowTypes;

  /** Draws only basic types. */
  public RandomValues(Random random) {
    this(random, false);
  }

  public RandomValues(Random random, boolean arrowTypes) {
    this.arrowTypes = arrowTypes;
    this.random = random;
  }

  /** Draws a column in which at most {@code depth} types enclose a value. */
  public Column column(String name, int depth) {
    ColumnType type = type(depth);
    return new Column(name, type, type.equals(ColumnType.NULL) || random.nextInt(3) > 0);
  }

  public List<Column> columns(int count, int depth) {
    return IntStream.range(0, count).mapToObj(i -> described(column("f" + i, depth))).toList();
  }

  private Column described(Column column) {
    return arrowTypes && random.nextInt(4) == 0
        ? new Column(column.name(), column.type(), column.nullable(), Map.of("unit", "µm"))
        : column;
  }

  private ColumnType type(int depth) {
    return switch (arrowTypes ? random.nextInt(8) : -1) {
      case 0, 1, 2 -> pick(ARROW_LEAVES);
      case 3 -> {
        Column element = column("", Math.max(0, depth - 1));
        yield depth == 0
            ? element.type()
            : ColumnType.fixedSizeList(element.type(), element.nullable(), 1 + random.nextInt(3));
      }
      case 4 -> {
        ColumnType storage = basicKind(depth);
        yield storage.equals(ColumnType.NULL)
            ? storage
            : new ColumnType.Extension("test.kind", pick(List.of("", "{\"é\":1}")), storage);
      }
      default -> basicKind(depth);
    };
  }

  private ColumnType basicKind(int depth) {
    return switch (depth == 0 ? -1 : random.nextInt(6)) {
      case 0 -> {
        Column element = column("", depth - 1);
        yield new ColumnType.Array(element.type(), element.nullable());
      }
      case 1 -> {
        ColumnType key = type(depth - 1);
        Column value = column("", depth - 1);
        yield new ColumnType.Map(
            key.equals(ColumnType.NULL) ? ColumnType.STRING : key, value.type(), value.nullable());
      }
      case 2 -> new ColumnType.Struct(columns(random.nextInt(4), depth - 1));
      default -> pick(LEAVES);
    };
  }

  public List<Object> values(Column column, int count) {
    return Stream.generate(() -> value(column)).limit(count).toList();
  }

  public Object value(Column column) {
    return column.nullable() && random.nextInt(4) == 0 ? null : value(column.type());
  }

  /** Draws a value that is not null, unless the type has no other. */
  public Object value(ColumnType type) {
    List<Column> children = Column.optional("", type).children();
    return switch (type.kind()) {
      case NULL, UNSUPPORTED -> null;
      case EXTENSION -> value(((ColumnType.Extension) type).storage());
      case ARROW ->
          switch (type.arrowType().getTypeID()) {
            case FixedSizeList ->
                values(children.get(0), ((ArrowType.FixedSizeList) type.arrowType()).getListSize());
            case FixedSizeBinary ->
                hex(((ArrowType.FixedSizeBinary) type.arrowType()).getByteWidth());
            case Decimal -> decimal((ArrowType.Decimal) type.arrowType());
            case Time -> random.nextLong(86_400);
            case FloatingPoint -> integer(16);
            default -> integer(64);
          };
      case BOOLEAN -> random.nextBoolean();
      case BYTE -> integer(8);
      case SHORT -> integer(16);
      case INTEGER, DATE, YEAR_MONTH_INTERVAL -> integer(32);
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> integer(64);
      case FLOAT -> (Object) (float) real();
      case DOUBLE -> real();
      case DECIMAL -> decimal((ArrowType.Decimal) type.arrowType());
      case STRING ->
          String.join("", Stream.generate(() -> pick(CHARACTERS)).limit(length()).toList());
      case BINARY -> hex(length());
      case CALENDAR_INTERVAL -> List.of(integer(32), integer(32), integer(48) * 1000);
      case ARRAY, MAP -> values(children.get(0), random.nextInt(4));
      case STRUCT -> children.stream().map(this::value).toList();
    };
  }

  private String hex(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  private int length() {
    return random.nextInt(random.nextBoolean() ? 3 : 20);
  }

  private long integer(int bits) {
    long lowest = -1L << (bits - 1);
    return pick(List.of(lowest, ~lowest, 0L, random.nextLong(9), random.nextLong() >> (64 - bits)));
  }

  private double real() {
    return pick(List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY, random.nextGaussian()));
  }

  private BigDecimal decimal(ArrowType.Decimal type) {
    BigInteger bound = BigInteger.TEN.pow(type.getPrecision());
    BigInteger digits =
        pick(
            List.of(
                bound.subtract(BigInteger.ONE),
                new BigInteger(type.getBitWidth(), random).mod(bound)));
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.getScale());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
