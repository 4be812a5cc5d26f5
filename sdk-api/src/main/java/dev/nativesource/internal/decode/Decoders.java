package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.function.LongToDoubleFunction;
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
  private static final long MILLIS_PER_DAY = 86_400_000;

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
      return new NullDecoder(declared);
    }
    if (id == ArrowTypeID.RunEndEncoded) {
      var runEnds = (ArrowType.Int) sent.getChildren().get(0).getType();
      return new RunEndDecoder(
          Integers.of(runEnds), of(declared, sent.getChildren().get(1), path), path);
    }
    ColumnType.Kind kind = declared.type().kind();
    return switch (kind) {
      case BOOLEAN -> id == ArrowTypeID.Bool ? new BooleanDecoder() : null;
      case BYTE -> integer(type, Integers.INT8, declared, path);
      case SHORT -> integer(type, Integers.INT16, declared, path);
      case INTEGER -> integer(type, Integers.INT32, declared, path);
      case LONG -> integer(type, Integers.INT64, declared, path);
      case FLOAT, DOUBLE ->
          type instanceof ArrowType.FloatingPoint floating
              ? floating(floating.getPrecision(), kind)
              : null;
      case DECIMAL -> DecimalConversion.decoder(type, (ColumnType.Decimal) declared.type(), path);
      case DATE -> type instanceof ArrowType.Date date ? date(date, declared, path) : null;
      case TIMESTAMP, TIMESTAMP_NTZ ->
          type instanceof ArrowType.Timestamp timestamp
                  && hasZone(timestamp) == (kind == ColumnType.Kind.TIMESTAMP)
              ? microseconds(timestamp.getUnit(), type, declared, path)
              : null;
      case DAY_TIME_INTERVAL ->
          type instanceof ArrowType.Duration duration
              ? microseconds(duration.getUnit(), type, declared, path)
              : null;
      case YEAR_MONTH_INTERVAL ->
          type instanceof ArrowType.Interval interval
                  && interval.getUnit() == IntervalUnit.YEAR_MONTH
              ? FixedWidthDecoder.plain(4)
              : null;
      case CALENDAR_INTERVAL ->
          type instanceof ArrowType.Interval interval ? calendarInterval(interval.getUnit()) : null;
      case STRING -> BytesDecoder.ofString(type, path);
      case BINARY -> BytesDecoder.ofBinary(type, path);
      case ARRAY -> {
        ListDecoder.Layout layout = ListDecoder.Layout.of(type);
        yield layout == null || id == ArrowTypeID.Map
            ? null
            : new ListDecoder(
                layout,
                type,
                of(declared.children().get(0), sent.getChildren().get(0), path + ".element"),
                path);
      }
      case MAP -> id == ArrowTypeID.Map ? map(declared, sent, path) : null;
      case STRUCT -> {
        if (id != ArrowTypeID.Struct) {
          yield null;
        }
        ColumnDecoder.checkNames(declared.children(), sent.getChildren(), path);
        yield struct(declared, sent, path);
      }
      case NULL, UNSUPPORTED, ARROW, EXTENSION -> null;
    };
  }

  static boolean hasZone(ArrowType.Timestamp timestamp) {
    return timestamp.getTimezone() != null && !timestamp.getTimezone().isEmpty();
  }

  private static @Nullable Decoder integer(
      ArrowType type, Integers to, Column declared, String path) {
    if (!(type instanceof ArrowType.Int integer)) {
      return null;
    }
    Integers from = Integers.of(integer);
    return from == to
        ? FixedWidthDecoder.plain(to.width)
        : new IntegerConversion(from, to, 1, 1, type, declared.type(), path).decoder();
  }

  private static Decoder date(ArrowType.Date type, Column declared, String path) {
    return type.getUnit() == DateUnit.DAY
        ? FixedWidthDecoder.plain(4)
        : new IntegerConversion(
                Integers.INT64, Integers.INT32, 1, MILLIS_PER_DAY, type, declared.type(), path)
            .decoder();
  }

  private static Decoder microseconds(TimeUnit unit, ArrowType type, Column declared, String path) {
    long nanoseconds =
        switch (unit) {
          case SECOND -> 1_000_000_000;
          case MILLISECOND -> 1_000_000;
          case MICROSECOND -> 1_000;
          case NANOSECOND -> 1;
        };
    return nanoseconds == 1_000
        ? FixedWidthDecoder.plain(8)
        : new IntegerConversion(
                Integers.INT64,
                Integers.INT64,
                Math.max(1, nanoseconds / 1_000),
                Math.max(1, 1_000 / nanoseconds),
                type,
                declared.type(),
                path)
            .decoder();
  }

  private static @Nullable Decoder floating(FloatingPointPrecision from, ColumnType.Kind to) {
    boolean toDouble = to == ColumnType.Kind.DOUBLE;
    return switch (from) {
      case HALF -> {
        LongToDoubleFunction read = in -> Float16.toFloat(MemoryUtil.getShort(in));
        yield toDouble
            ? FixedWidthDecoder.converting(
                2, 8, (in, out) -> putDouble(out, read.applyAsDouble(in)))
            : FixedWidthDecoder.converting(
                2,
                4,
                (in, out) ->
                    MemoryUtil.putInt(
                        out, Float.floatToRawIntBits((float) read.applyAsDouble(in))));
      }
      case SINGLE ->
          toDouble
              ? FixedWidthDecoder.converting(
                  4, 8, (in, out) -> putDouble(out, Float.intBitsToFloat(MemoryUtil.getInt(in))))
              : FixedWidthDecoder.plain(4);
      case DOUBLE -> toDouble ? FixedWidthDecoder.plain(8) : null;
    };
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

  /** The entries, keys and values of a map may have any names. */
  private static Decoder map(Column declared, Field sent, String path) {
    Field entries = sent.getChildren().get(0);
    if (entries.getType().getTypeID() != ArrowTypeID.Struct
        || entries.getChildren().size() != 2
        || entries.getDictionary() != null) {
      throw Fault.inColumn(path, "map entries that are a struct of a key and a value", entries);
    }
    return new ListDecoder(
        ListDecoder.Layout.OFFSETS,
        sent.getType(),
        struct(declared.children().get(0), entries, path),
        path);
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
