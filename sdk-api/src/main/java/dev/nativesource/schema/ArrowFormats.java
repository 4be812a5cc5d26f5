package dev.nativesource.schema;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The format strings of the Arrow C data interface, for every type but unions. */
public final class ArrowFormats {
  private static final Pattern DECIMAL =
      Pattern.compile("d:(\\d{1,2}),(-?\\d{1,3})(?:,(32|64|128|256))?");
  private static final Pattern FIXED_SIZE = Pattern.compile("(\\+?)w:(\\d{1,9})");

  /** The letter of each {@link TimeUnit}, at its number in Arrow's IPC format. */
  private static final String UNITS = "smun";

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
          Map.entry("tts", new ArrowType.Time(TimeUnit.SECOND, 32)),
          Map.entry("ttm", new ArrowType.Time(TimeUnit.MILLISECOND, 32)),
          Map.entry("ttu", new ArrowType.Time(TimeUnit.MICROSECOND, 64)),
          Map.entry("ttn", new ArrowType.Time(TimeUnit.NANOSECOND, 64)),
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

  private ArrowFormats() {}

  /** Returns the type that a format names, or nothing for a union or a malformed format. */
  public static Optional<ArrowType> parse(String format) {
    // Binding asks for the type of each literal in a list, so times are read without a pattern.
    ArrowType simple = WITHOUT_PARAMETERS.get(format);
    if (simple != null) {
      return Optional.of(simple);
    }
    int unit =
        format.startsWith("ts") && format.startsWith(":", 3) ? UNITS.indexOf(format.charAt(2)) : -1;
    if (unit >= 0) {
      String zone = format.substring(4);
      return Optional.of(
          new ArrowType.Timestamp(
              TimeUnit.fromFlatbufID((short) unit), zone.isEmpty() ? null : zone));
    }
    var decimal = DECIMAL.matcher(format);
    if (decimal.matches()) {
      int bits = Integer.parseInt(Objects.requireNonNullElse(decimal.group(3), "128"));
      return Optional.of(
          new ArrowType.Decimal(
              Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)), bits));
    }
    var fixed = FIXED_SIZE.matcher(format);
    if (fixed.matches()) {
      int size = Integer.parseInt(fixed.group(2));
      return Optional.of(
          fixed.group(1).isEmpty()
              ? new ArrowType.FixedSizeBinary(size)
              : new ArrowType.FixedSizeList(size));
    }
    return Optional.empty();
  }

  /** Returns the format of a type. It is empty for one that {@link #parse} never gives. */
  public static String format(ArrowType type) {
    String format;
    if (type instanceof ArrowType.Decimal decimal) {
      String bits = decimal.getBitWidth() == 128 ? "" : "," + decimal.getBitWidth();
      format = "d:" + decimal.getPrecision() + "," + decimal.getScale() + bits;
    } else if (type instanceof ArrowType.Timestamp timestamp) {
      char unit = UNITS.charAt(timestamp.getUnit().getFlatbufID());
      format = "ts" + unit + ":" + Objects.toString(timestamp.getTimezone(), "");
    } else if (type instanceof ArrowType.FixedSizeBinary binary) {
      format = "w:" + binary.getByteWidth();
    } else if (type instanceof ArrowType.FixedSizeList list) {
      format = "+w:" + list.getListSize();
    } else {
      return type instanceof ArrowType.Map ? "+m" : FORMATS.getOrDefault(type, "");
    }
    return parse(format).isPresent() ? format : "";
  }
}
