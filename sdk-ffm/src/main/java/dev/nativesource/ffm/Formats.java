package dev.nativesource.ffm;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spi.Fault;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The format strings of the Arrow C data interface. */
final class Formats {
  private static final Pattern DECIMAL =
      Pattern.compile("d:(\\d{1,2}),(-?\\d{1,3})(?:,(32|64|128|256))?");
  private static final Pattern FIXED_SIZE = Pattern.compile("(\\+?)w:(\\d{1,9})");
  private static final Pattern TIMESTAMP = Pattern.compile("ts([smun]):(.*)");

  private static final Map<String, TimeUnit> UNITS =
      Map.of(
          "s",
          TimeUnit.SECOND,
          "m",
          TimeUnit.MILLISECOND,
          "u",
          TimeUnit.MICROSECOND,
          "n",
          TimeUnit.NANOSECOND);

  private static final Map<String, ArrowType> WITHOUT_PARAMETERS =
      Map.ofEntries(
          Map.entry("n", ArrowType.Null.INSTANCE),
          Map.entry("b", ArrowType.Bool.INSTANCE),
          Map.entry("c", new ArrowType.Int(8, true)),
          Map.entry("C", new ArrowType.Int(8, false)),
          Map.entry("s", new ArrowType.Int(16, true)),
          Map.entry("S", new ArrowType.Int(16, false)),
          Map.entry("i", new ArrowType.Int(32, true)),
          Map.entry("I", new ArrowType.Int(32, false)),
          Map.entry("l", new ArrowType.Int(64, true)),
          Map.entry("L", new ArrowType.Int(64, false)),
          Map.entry("e", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF)),
          Map.entry("f", new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Map.entry("g", new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
          Map.entry("z", ArrowType.Binary.INSTANCE),
          Map.entry("Z", ArrowType.LargeBinary.INSTANCE),
          Map.entry("vz", ArrowType.BinaryView.INSTANCE),
          Map.entry("u", ArrowType.Utf8.INSTANCE),
          Map.entry("U", ArrowType.LargeUtf8.INSTANCE),
          Map.entry("vu", ArrowType.Utf8View.INSTANCE),
          Map.entry("tdD", new ArrowType.Date(DateUnit.DAY)),
          Map.entry("tdm", new ArrowType.Date(DateUnit.MILLISECOND)),
          Map.entry("tDs", new ArrowType.Duration(TimeUnit.SECOND)),
          Map.entry("tDm", new ArrowType.Duration(TimeUnit.MILLISECOND)),
          Map.entry("tDu", new ArrowType.Duration(TimeUnit.MICROSECOND)),
          Map.entry("tDn", new ArrowType.Duration(TimeUnit.NANOSECOND)),
          Map.entry("tiM", new ArrowType.Interval(IntervalUnit.YEAR_MONTH)),
          Map.entry("tiD", new ArrowType.Interval(IntervalUnit.DAY_TIME)),
          Map.entry("tin", new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO)),
          Map.entry("+l", ArrowType.List.INSTANCE),
          Map.entry("+L", ArrowType.LargeList.INSTANCE),
          Map.entry("+vl", ArrowType.ListView.INSTANCE),
          Map.entry("+vL", ArrowType.LargeListView.INSTANCE),
          Map.entry("+s", ArrowType.Struct.INSTANCE),
          Map.entry("+m", new ArrowType.Map(false)),
          Map.entry("+r", ArrowType.RunEndEncoded.INSTANCE));

  private static final Map<ArrowType, String> FORMATS =
      WITHOUT_PARAMETERS.entrySet().stream()
          .collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey));

  private Formats() {}

  /** Parses the formats that can hold a type of the contract, and refuses the others. */
  static ArrowType parse(@Nullable String format, String path) {
    if (format == null) {
      throw Fault.inColumn(path, "a format string", "NULL");
    }
    ArrowType simple = WITHOUT_PARAMETERS.get(format);
    if (simple != null) {
      return simple;
    }
    var decimal = DECIMAL.matcher(format);
    if (decimal.matches()) {
      int bits = Integer.parseInt(Objects.requireNonNullElse(decimal.group(3), "128"));
      return new ArrowType.Decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)), bits);
    }
    var timestamp = TIMESTAMP.matcher(format);
    if (timestamp.matches()) {
      String zone = timestamp.group(2);
      return new ArrowType.Timestamp(
          Objects.requireNonNull(UNITS.get(timestamp.group(1))), zone.isEmpty() ? null : zone);
    }
    var fixed = FIXED_SIZE.matcher(format);
    if (fixed.matches()) {
      int size = Integer.parseInt(fixed.group(2));
      return fixed.group(1).isEmpty()
          ? new ArrowType.FixedSizeBinary(size)
          : new ArrowType.FixedSizeList(size);
    }
    throw Fault.inColumn(path, "the format of a type in the contract", "\"" + format + "\"");
  }

  /** Returns the format of a plain type of the contract. */
  static String format(ArrowType type) {
    return switch (type) {
      case ArrowType.Decimal decimal -> "d:" + decimal.getPrecision() + "," + decimal.getScale();
      case ArrowType.Timestamp timestamp -> "tsu:" + Objects.toString(timestamp.getTimezone(), "");
      default -> requireNonNull(FORMATS.get(type));
    };
  }
}
