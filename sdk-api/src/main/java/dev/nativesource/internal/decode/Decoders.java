package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.FieldChecks;
import dev.nativesource.spi.Layout;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.ArrowType.ArrowTypeID;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the decoder from an Arrow field to a declared type. This is the list of what we accept.
 */
final class Decoders {
  /** The layouts of strings. */
  static final Set<ArrowTypeID> STRINGS =
      Set.of(ArrowTypeID.Utf8, ArrowTypeID.LargeUtf8, ArrowTypeID.Utf8View);

  private static final Set<ArrowTypeID> BINARIES =
      Set.of(ArrowTypeID.Binary, ArrowTypeID.LargeBinary, ArrowTypeID.BinaryView);
  private static final Set<ArrowTypeID> LISTS =
      Set.of(
          ArrowTypeID.List, ArrowTypeID.LargeList, ArrowTypeID.ListView, ArrowTypeID.LargeListView);
  private static final long NANOSECONDS_PER_DAY = 86_400_000_000_000L;

  private Decoders() {}

  static Decoder of(Column declared, Field sent, String path) {
    Decoder values = ofValues(declared, sent, path);
    if (values == null) {
      throw Fault.inColumn(path, declared.type(), sent.getType());
    }
    DictionaryEncoding dictionary = sent.getDictionary();
    return dictionary == null
        ? values
        : new DictionaryDecoder(Integers.of(dictionary.getIndexType()), values, path);
  }

  private static @Nullable Decoder ofValues(Column declared, Field sent, String path) {
    ArrowType type = sent.getType();
    ArrowTypeID id = type.getTypeID();
    if (id == ArrowTypeID.Null) {
      return new NullDecoder(Layout.of(declared.toArrow(), path));
    }
    if (id == ArrowTypeID.RunEndEncoded) {
      var runEnds = (ArrowType.Int) sent.getChildren().get(0).getType();
      return new RunEndDecoder(
          Integers.of(runEnds), of(declared, sent.getChildren().get(1), path), path);
    }
    ArrowType to = declared.type().arrowType();
    Layout layout = Layout.of(type, path);
    if (layout.shape() == Layout.Shape.FIXED_WIDTH && type.equals(to)) {
      return FixedWidthDecoder.plain(layout.width());
    }
    return switch (to.getTypeID()) {
      case Bool -> id == ArrowTypeID.Bool ? new BooleanDecoder() : null;
      case Int ->
          type instanceof ArrowType.Int from
              ? new IntegerConversion(
                      Integers.of(from),
                      Integers.of((ArrowType.Int) to),
                      1,
                      1,
                      type,
                      declared.type(),
                      path)
                  .decoder()
              : null;
      case FloatingPoint ->
          type instanceof ArrowType.FloatingPoint from
              ? floating(from.getPrecision(), ((ArrowType.FloatingPoint) to).getPrecision(), path)
              : null;
      case Decimal -> DecimalConversion.decoder(type, declared.type(), path);
      case Date, Time, Timestamp, Duration ->
          id == to.getTypeID() && hasZone(type) == hasZone(to)
              ? temporal(type, declared.type(), path)
              : null;
      case Interval ->
          type instanceof ArrowType.Interval from
                  && ((ArrowType.Interval) to).getUnit() == IntervalUnit.MONTH_DAY_NANO
              ? calendarInterval(from.getUnit())
              : null;
      case Utf8 -> STRINGS.contains(id) ? new BytesDecoder(layout) : null;
      case Binary ->
          BINARIES.contains(id) || id == ArrowTypeID.FixedSizeBinary
              ? new BytesDecoder(layout)
              : null;
      case FixedSizeBinary ->
          BINARIES.contains(id)
              ? new FixedSizeBinaryDecoder(layout, ((ArrowType.FixedSizeBinary) to).getByteWidth())
              : null;
      case List ->
          LISTS.contains(id) || id == ArrowTypeID.FixedSizeList
              ? new ListDecoder(layout, elements(declared, sent, path))
              : null;
      case FixedSizeList ->
          LISTS.contains(id) || type.equals(to)
              ? new FixedSizeListDecoder(
                  layout,
                  ((ArrowType.FixedSizeList) to).getListSize(),
                  elements(declared, sent, path))
              : null;
      case Map -> id == ArrowTypeID.Map ? map(declared, sent, layout) : null;
      case Struct -> {
        if (id != ArrowTypeID.Struct) {
          yield null;
        }
        ColumnDecoder.checkNames(declared.children(), sent.getChildren(), path);
        yield struct(declared, sent, path);
      }
      default -> null;
    };
  }

  /** Any zone stands for any other, because it does not change the instants. */
  private static boolean hasZone(ArrowType type) {
    return type instanceof ArrowType.Timestamp timestamp
        && !Objects.toString(timestamp.getTimezone(), "").isEmpty();
  }

  /** Converts between two units of a date, a time, a timestamp or a duration. */
  private static Decoder temporal(ArrowType sent, ColumnType declared, String path) {
    ArrowType to = declared.arrowType();
    long sentUnit = nanoseconds(sent);
    long unit = nanoseconds(to);
    Integers in = Integers.signed(Layout.of(sent, path).width());
    Integers out = Integers.signed(Layout.of(to, path).width());
    return sentUnit == unit && in == out
        ? FixedWidthDecoder.plain(out.width)
        : new IntegerConversion(
                in,
                out,
                Math.max(1, sentUnit / unit),
                Math.max(1, unit / sentUnit),
                sent,
                declared,
                path)
            .decoder();
  }

  /** Returns the length of a temporal type's unit. */
  private static long nanoseconds(ArrowType type) {
    if (type instanceof ArrowType.Date date) {
      return date.getUnit() == DateUnit.DAY ? NANOSECONDS_PER_DAY : 1_000_000;
    }
    TimeUnit unit =
        switch (type.getTypeID()) {
          case Time -> ((ArrowType.Time) type).getUnit();
          case Timestamp -> ((ArrowType.Timestamp) type).getUnit();
          default -> ((ArrowType.Duration) type).getUnit();
        };
    return switch (unit) {
      case SECOND -> 1_000_000_000;
      case MILLISECOND -> 1_000_000;
      case MICROSECOND -> 1_000;
      case NANOSECOND -> 1;
    };
  }

  /** Floats widen, and a float narrows to float16, whose basic form it is. */
  private static @Nullable Decoder floating(
      FloatingPointPrecision from, FloatingPointPrecision to, String path) {
    boolean toDouble = to == FloatingPointPrecision.DOUBLE;
    return switch (from) {
      case HALF ->
          toDouble
              ? FixedWidthDecoder.converting(2, 8, (in, out) -> putDouble(out, getHalf(in)))
              : FixedWidthDecoder.converting(
                  2, 4, (in, out) -> MemoryUtil.putInt(out, Float.floatToRawIntBits(getHalf(in))));
      case SINGLE ->
          toDouble
              ? FixedWidthDecoder.converting(4, 8, (in, out) -> putDouble(out, getFloat(in)))
              : FixedWidthDecoder.converting(4, 2, (in, out) -> putHalf(out, getFloat(in), path));
      case DOUBLE -> null;
    };
  }

  private static float getHalf(long address) {
    return Float16.toFloat(MemoryUtil.getShort(address));
  }

  private static float getFloat(long address) {
    return Float.intBitsToFloat(MemoryUtil.getInt(address));
  }

  private static void putHalf(long address, float value, String path) {
    MemoryUtil.putShort(address, Float16.toFloat16(value));
    if (Float.compare(getHalf(address), value) != 0) {
      throw Fault.inColumn(path, "a value that fits float16 exactly", value);
    }
  }

  private static void putDouble(long address, double value) {
    MemoryUtil.putLong(address, Double.doubleToRawLongBits(value));
  }

  /** The plain form is 32 bits of months, 32 of days and 64 of nanoseconds. */
  private static Decoder calendarInterval(IntervalUnit unit) {
    return switch (unit) {
      case MONTH_DAY_NANO -> FixedWidthDecoder.plain(16);
      case YEAR_MONTH ->
          FixedWidthDecoder.converting(
              4, 16, (in, out) -> MemoryUtil.putInt(out, MemoryUtil.getInt(in)));
      case DAY_TIME ->
          FixedWidthDecoder.converting(
              8,
              16,
              (in, out) -> {
                MemoryUtil.putInt(out + 4, MemoryUtil.getInt(in));
                MemoryUtil.putLong(out + 8, MemoryUtil.getInt(in + 4) * 1_000_000L);
              });
    };
  }

  private static Decoder elements(Column declared, Field sent, String path) {
    return of(declared.children().get(0), sent.getChildren().get(0), path + ".element");
  }

  /** The entries, keys and values of a map may have any names. */
  private static Decoder map(Column declared, Field sent, Layout layout) {
    FieldChecks.checkChildren(sent.getType(), sent.getChildren(), layout.path());
    return new ListDecoder(
        layout, struct(declared.children().get(0), sent.getChildren().get(0), layout.path()));
  }

  private static Decoder struct(Column declared, Field sent, String path) {
    List<Column> fields = declared.children();
    return new StructDecoder(
        IntStream.range(0, fields.size())
            .mapToObj(
                i ->
                    of(fields.get(i), sent.getChildren().get(i), path + "." + fields.get(i).name()))
            .toList());
  }
}
