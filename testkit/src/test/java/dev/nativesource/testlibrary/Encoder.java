package dev.nativesource.testlibrary;

import static dev.nativesource.testlibrary.RawArrays.fixed;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Lays values out as raw arrays, and takes each liberty that it is given at random. */
public final class Encoder {
  /** Something that a library may do and a simple one does not. */
  public enum Liberty {
    /** Offsets, spare elements, unknown null counts, and buffers aligned to 8 bytes only. */
    SLICES,
    /** Dictionaries, runs, and the other layouts of strings, lists and decimals. */
    ENCODINGS
  }

  private final Set<Liberty> liberties;
  private final long seed;
  private final Random random;
  private final RandomValues filler;

  /**
   * Decides what the schema shows. It starts again with each batch, so that all have one schema.
   */
  private Random formats;

  public Encoder(long seed, Liberty... liberties) {
    this.liberties = Set.of(liberties);
    this.seed = seed;
    this.random = new Random(seed);
    this.filler = new RandomValues(random);
  }

  public RawArray batch(List<Column> columns, List<List<Object>> rows) {
    formats = new Random(new Random(seed).nextLong());
    Column batch = Column.required("", new ColumnType.Struct(columns));
    return sliced(batch, new ArrayList<>(rows), this::plain);
  }

  private RawArray encode(Column column, List<Object> values) {
    int choice = column.type().equals(ColumnType.NULL) ? 0 : format(List.of(0, 0, 0, 0, 1, 2));
    Layout layout =
        switch (choice) {
          case 1 -> this::dictionary;
          case 2 -> this::runs;
          default -> this::plain;
        };
    return sliced(column, values, layout).named(column.name());
  }

  private interface Layout {
    RawArray of(Column column, List<Object> values);
  }

  /** The rows around the slice may be null even where the column may not. */
  private RawArray sliced(Column column, List<Object> values, Layout layout) {
    List<Object> all = new ArrayList<>(spare(Column.optional("", column.type())));
    int offset = all.size();
    all.addAll(values);
    all.addAll(spare(Column.optional("", column.type())));
    RawArray array = layout.of(column, all);
    if (liberties.contains(Liberty.SLICES)) {
      long nulls = array.nullsBetween(offset, offset + values.size());
      array.slice(offset, values.size()).nullCount(random.nextBoolean() ? -1 : nulls);
      array.misaligned(8 * random.nextInt(2));
    }
    return column.nullable() ? array : array.required();
  }

  private List<Object> spare(Column column) {
    boolean none = !liberties.contains(Liberty.SLICES) || random.nextInt(3) == 0;
    return filler.values(column, none ? 0 : random.nextInt(11));
  }

  /** Returns the first choice, which is the plain one, unless encodings are allowed. */
  private <T> T format(List<T> choices) {
    return choices.get(liberties.contains(Liberty.ENCODINGS) ? formats.nextInt(choices.size()) : 0);
  }

  /** A null is either a null index, over any number, or the index of a null. */
  private RawArray dictionary(Column column, List<Object> values) {
    List<Object> entries = new ArrayList<>(values.stream().distinct().toList());
    entries.addAll(spare(Column.optional("", column.type())));
    Collections.shuffle(entries, random);
    long[] indices = values.stream().mapToLong(entries::indexOf).toArray();
    int[] nulls =
        IntStream.range(0, indices.length)
            .filter(row -> values.get(row) == null && random.nextBoolean())
            .toArray();
    for (int row : nulls) {
      indices[row] = random.nextInt();
    }
    String format = format(List.of("s", "S", "i", "I", "l", "L"));
    RawArray array = fixed(format, 2 << ("sSiIlL".indexOf(format) / 2), indices);
    return withNulls(array, nulls)
        .dictionary(sliced(Column.optional("", column.type()), entries, this::plain));
  }

  private RawArray runs(Column column, List<Object> values) {
    List<Object> ends = new ArrayList<>();
    List<Object> distinct = new ArrayList<>();
    for (int end = 1; end <= values.size(); end++) {
      if (end == values.size() || !Objects.equals(values.get(end - 1), values.get(end))) {
        ends.add((long) end);
        distinct.add(values.get(end - 1));
      }
    }
    ColumnType endType = format(List.of(ColumnType.INTEGER, ColumnType.LONG));
    return RawArrays.runs(
        values.size(),
        sliced(Column.required("", endType), ends, this::plain),
        sliced(Column.optional("", column.type()), distinct, this::plain));
  }

  /** A null's slot holds a value all the same, as it may in a real library. */
  private RawArray plain(Column column, List<Object> values) {
    if (column.type() instanceof ColumnType.Extension extension) {
      return plain(column.withType(extension.storage()), values);
    }
    if (column.type().equals(ColumnType.NULL)) {
      return RawArrays.nulls(values.size());
    }
    List<Object> slots =
        values.stream().map(value -> value == null ? filler.value(column.type()) : value).toList();
    int[] nulls = IntStream.range(0, values.size()).filter(i -> values.get(i) == null).toArray();
    RawArray array =
        switch (column.type().kind()) {
          case BOOLEAN -> booleans(slots);
          case BYTE -> integers("c", 1, slots);
          case SHORT -> integers("s", 2, slots);
          case INTEGER -> integers("i", 4, slots);
          case LONG -> integers("l", 8, slots);
          case DATE -> integers("tdD", 4, slots);
          case TIMESTAMP -> integers(format(List.of("tsu:UTC", "tsu:Asia/Tokyo")), 8, slots);
          case TIMESTAMP_NTZ -> integers("tsu:", 8, slots);
          case YEAR_MONTH_INTERVAL -> integers("tiM", 4, slots);
          case DAY_TIME_INTERVAL -> integers("tDu", 8, slots);
          case FLOAT -> integers("f", 4, map(slots, v -> Float.floatToRawIntBits((Float) v)));
          case DOUBLE -> integers("g", 8, map(slots, v -> Double.doubleToRawLongBits((Double) v)));
          case DECIMAL -> decimals((ColumnType.Decimal) column.type(), slots);
          case CALENDAR_INTERVAL -> fixed("tin", 16, map(slots, Encoder::monthDayNano));
          case STRING ->
              RawArrays.binaries(
                  format(List.of("u", "U", "vu")), map(slots, v -> ((String) v).getBytes(UTF_8)));
          case BINARY ->
              RawArrays.binaries(
                  format(List.of("z", "Z", "vz")),
                  map(slots, v -> HexFormat.of().parseHex((String) v)));
          case ARRAY -> lists(format(List.of("+l", "+L", "+vl", "+vL")), column, slots);
          case MAP -> lists("+m", column, slots);
          case STRUCT -> struct(column.children(), values);
          case ARROW -> arrow(column, slots);
          case NULL, UNSUPPORTED, EXTENSION ->
              throw new IllegalArgumentException(column.toString());
        };
    return withNulls(array, nulls);
  }

  private RawArray arrow(Column column, List<Object> values) {
    String format = ((ColumnType.Arrow) column.type()).format();
    ArrowType type = column.type().arrowType();
    return switch (type.getTypeID()) {
      case FixedSizeList -> {
        String layout = format(List.of(format, format, "+l", "+vL"));
        if (!layout.equals(format)) {
          yield lists(layout, column, values);
        }
        Column element = column.children().get(0);
        List<Object> elements = new ArrayList<>();
        values.forEach(value -> elements.addAll((List<?>) value));
        elements.addAll(spare(element));
        yield RawArrays.fixedSizeList(
            ((ArrowType.FixedSizeList) type).getListSize(),
            values.size(),
            encode(element, elements));
      }
      case FixedSizeBinary ->
          RawArrays.binaries(
              format(List.of(format, format, "z", "vz")),
              map(values, value -> HexFormat.of().parseHex((String) value)));
      case Decimal -> fixed(format, 32, map(values, value -> ((BigDecimal) value).unscaledValue()));
      case Time -> integers(format, ((ArrowType.Time) type).getBitWidth() / 8, values);
      case FloatingPoint -> integers(format, 2, values);
      default -> integers(format, 8, values);
    };
  }

  private RawArray withNulls(RawArray array, int[] nulls) {
    return nulls.length > 0 || random.nextBoolean() ? array.nullsAt(nulls) : array;
  }

  private static RawArray booleans(List<Object> values) {
    var bits = new BitSet();
    IntStream.range(0, values.size()).forEach(row -> bits.set(row, (Boolean) values.get(row)));
    return RawArrays.booleans(bits, values.size());
  }

  private static RawArray integers(String format, int width, List<?> values) {
    return fixed(format, width, values.stream().mapToLong(v -> ((Number) v).longValue()).toArray());
  }

  private RawArray decimals(ColumnType.Decimal type, List<Object> values) {
    int narrowest = type.precision() <= 9 ? 32 : type.precision() <= 18 ? 64 : 128;
    int bits = format(Stream.of(128, 32, 64, 256).filter(width -> width >= narrowest).toList());
    String format = "d:" + type.precision() + "," + type.scale() + (bits == 128 ? "" : "," + bits);
    return fixed(format, bits / 8, map(values, value -> ((BigDecimal) value).unscaledValue()));
  }

  private static BigInteger monthDayNano(Object interval) {
    List<?> parts = (List<?>) interval;
    return BigInteger.valueOf((Long) parts.get(2))
        .shiftLeft(64)
        .or(BigInteger.valueOf((Long) parts.get(1) & 0xffffffffL).shiftLeft(32))
        .or(BigInteger.valueOf((Long) parts.get(0) & 0xffffffffL));
  }

  private RawArray lists(String format, Column column, List<Object> lists) {
    Column element = column.children().get(0);
    boolean view = format.startsWith("+v");
    List<Integer> order = new ArrayList<>(IntStream.range(0, lists.size()).boxed().toList());
    if (view) {
      Collections.shuffle(order, random);
    }
    List<Object> elements = new ArrayList<>(spare(element));
    long[] offsets = new long[lists.size() + (view ? 0 : 1)];
    for (int row : order) {
      offsets[row] = elements.size();
      elements.addAll((List<?>) lists.get(row));
    }
    if (view) {
      long[] sizes = lists.stream().mapToLong(list -> ((List<?>) list).size()).toArray();
      return RawArrays.listView(format, encode(element, elements), offsets, sizes);
    }
    offsets[lists.size()] = elements.size();
    elements.addAll(spare(element));
    RawArray child =
        format.equals("+m") ? sliced(element, elements, this::plain) : encode(element, elements);
    return RawArrays.listAs(format, child, offsets);
  }

  /** Under a null struct, even a field that may not be null can be. */
  private RawArray struct(List<Column> fields, List<Object> rows) {
    RawArray struct = RawArrays.struct().length(rows.size());
    for (int i = 0; i < fields.size(); i++) {
      Column hidden = Column.optional("", fields.get(i).type());
      List<Object> values = new ArrayList<>();
      for (Object row : rows) {
        values.add(row == null ? filler.value(hidden) : ((List<?>) row).get(i));
      }
      values.addAll(spare(hidden));
      struct.children(encode(fields.get(i), values));
    }
    return struct;
  }

  private static <T> List<T> map(List<Object> values, Function<Object, T> function) {
    return values.stream().map(function).toList();
  }
}
