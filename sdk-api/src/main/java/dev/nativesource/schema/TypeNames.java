package dev.nativesource.schema;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Prints the names of the types that are not basic, and parses the names of all types. */
final class TypeNames {
  private static final Pattern WORD = Pattern.compile("\\w+");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");
  private static final Pattern UNIT_DIGITS = Pattern.compile("[0369]\\b");
  private static final Pattern STRING = Pattern.compile("'(?:[^']++|'')*+'");
  private static final Pattern QUOTED_FIELD = Pattern.compile("`(?:[^`]++|``)*+`");
  private static final Pattern BARE_FIELD = Pattern.compile("(?![>\\s])[^:`]*+(?<!\\s)");
  private static final Pattern UP_TO_COLON = Pattern.compile("[^:]*+(?=:)");
  private static final Pattern COLLATE = Pattern.compile("(?i)collate\\b");
  private static final Pattern INTERVAL_FIELDS =
      Pattern.compile("(?i)(?:year|month|day|hour|minute|second)(?:\\s+to\\s+\\w+)?\\b");
  private static final List<String> FIELDS =
      List.of("year", "month", "day", "hour", "minute", "second");
  private static final int DAY = FIELDS.indexOf("day");

  /** The types whose name is one word. */
  private static final List<ColumnType> WORDS =
      List.of(
          ColumnType.NULL,
          ColumnType.BOOLEAN,
          ColumnType.BYTE,
          ColumnType.SHORT,
          ColumnType.INTEGER,
          ColumnType.LONG,
          ArrowTypes.of(new ArrowType.FloatingPoint(FloatingPointPrecision.HALF)),
          ColumnType.FLOAT,
          ColumnType.DOUBLE,
          ColumnType.STRING,
          ColumnType.BINARY,
          ColumnType.DATE,
          ColumnType.TIMESTAMP,
          ColumnType.TIMESTAMP_NTZ,
          ColumnType.CALENDAR_INTERVAL,
          ColumnType.UUID,
          ColumnType.JSON,
          ColumnType.UNSUPPORTED);

  private final String text;
  private int at;

  private TypeNames(String text) {
    this.text = text;
  }

  static String of(ColumnType.Arrow arrow) {
    ArrowType type = arrow.arrowType();
    if (type instanceof ArrowType.Timestamp timestamp) {
      String zone = ArrowTypes.zone(timestamp);
      return (zone.isEmpty() ? "timestamp_ntz(" : "timestamp(")
          + digits(timestamp.getUnit())
          + (zone.isEmpty() || zone.equals("UTC") ? ")" : ", " + quote(zone, "'") + ")");
    }
    return switch (type.getTypeID()) {
      case Time -> "time(" + digits(((ArrowType.Time) type).getUnit()) + ")";
      case Duration -> "duration(" + digits(((ArrowType.Duration) type).getUnit()) + ")";
      case FloatingPoint -> "float16";
      case FixedSizeBinary -> "binary(" + ((ArrowType.FixedSizeBinary) type).getByteWidth() + ")";
      case Decimal -> {
        var decimal = (ArrowType.Decimal) type;
        yield "decimal(" + decimal.getPrecision() + "," + decimal.getScale() + ")";
      }
      case FixedSizeList -> {
        int size = ((ArrowType.FixedSizeList) type).getListSize();
        yield "array<" + arrow.children().get(0).type() + ">[" + size + "]";
      }
      default -> throw new AssertionError(type);
    };
  }

  static String of(ColumnType.Extension type) {
    if (type.equals(ColumnType.UUID)) {
      return "uuid";
    }
    return type.equals(ColumnType.JSON)
        ? "json"
        : "extension<" + quote(type.name(), "'") + ", " + type.storage() + ">";
  }

  /** Puts a struct field's name in backquotes if it could not be read back without them. */
  static String ofField(String name) {
    return BARE_FIELD.matcher(name).matches() ? name : quote(name, "`");
  }

  private static int digits(TimeUnit unit) {
    return 3 * unit.getFlatbufID();
  }

  private static String quote(String text, String mark) {
    return mark + text.replace(mark, mark + mark) + mark;
  }

  private static String unquote(String quoted) {
    String mark = quoted.substring(0, 1);
    return quoted.substring(1, quoted.length() - 1).replace(mark + mark, mark);
  }

  static ColumnType parse(String text) {
    var parser = new TypeNames(text);
    ColumnType type = parser.type(0);
    if (parser.skipSpaces() < text.length()) {
      throw parser.unexpected("the end of the type");
    }
    return type;
  }

  private ColumnType type(int depth) {
    // Each level may have an extension around it.
    if (depth > 2 * SourceSchema.MAX_DEPTH + 1) {
      throw unexpected("at most " + SourceSchema.MAX_DEPTH + " levels of nesting");
    }
    int start = skipSpaces();
    String word = expect(WORD, "a type").toLowerCase(Locale.ROOT);
    ColumnType type =
        accept('(') ? withParameters(word) : accept('<') ? nested(word, depth) : named(word);
    if (type == null) {
      at = start;
      throw unexpected("a type such as bigint, decimal(10,2), timestamp(9) or array<string>");
    }
    return type;
  }

  private @Nullable ColumnType named(String word) {
    if (word.equals("string") && accept(COLLATE) != null) {
      return new ColumnType.Text(expect(WORD, "a collation"));
    }
    String fields = word.equals("interval") ? accept(INTERVAL_FIELDS) : null;
    if (fields == null) {
      return WORDS.stream().filter(it -> it.toString().equals(word)).findFirst().orElse(null);
    }
    List<String> words = List.of(fields.toLowerCase(Locale.ROOT).split("\\s+"));
    int start = FIELDS.indexOf(words.get(0));
    int end = FIELDS.indexOf(words.get(words.size() - 1));
    return start < DAY
        ? new ColumnType.YearMonthInterval(start, end)
        : new ColumnType.DayTimeInterval(start - DAY, end - DAY);
  }

  private @Nullable ColumnType withParameters(String word) {
    ArrowType type =
        switch (word) {
          case "timestamp" -> new ArrowType.Timestamp(unit(), accept(',') ? string() : "UTC");
          case "timestamp_ntz" -> new ArrowType.Timestamp(unit(), null);
          case "duration" -> new ArrowType.Duration(unit());
          case "time" -> {
            TimeUnit unit = unit();
            yield new ArrowType.Time(unit, digits(unit) <= 3 ? 32 : 64);
          }
          case "binary" -> new ArrowType.FixedSizeBinary(number(1, Integer.MAX_VALUE));
          case "decimal" -> {
            int precision = number(1, ArrowTypes.MAX_DECIMAL_DIGITS);
            expect(',');
            yield new ArrowType.Decimal(precision, number(0, precision), 256);
          }
          default -> null;
        };
    return type == null ? null : closed(ArrowTypes.of(type), ')');
  }

  private @Nullable ColumnType nested(String word, int depth) {
    return switch (word) {
      case "array" -> {
        ColumnType element = closed(type(depth + 1), '>');
        yield accept('[')
            ? closed(ColumnType.fixedSizeList(element, true, number(1, Integer.MAX_VALUE)), ']')
            : new ColumnType.Array(element, true);
      }
      case "map" -> {
        ColumnType key = closed(type(depth + 1), ',');
        yield new ColumnType.Map(key, closed(type(depth + 1), '>'), true);
      }
      case "struct" -> {
        List<Column> fields = new ArrayList<>();
        while (!accept('>')) {
          if (!fields.isEmpty() && !accept(',')) {
            throw unexpected(", or >");
          }
          String quoted = accept(QUOTED_FIELD);
          String name = quoted == null ? expect(UP_TO_COLON, "NAME:TYPE").strip() : unquote(quoted);
          expect(':');
          fields.add(Column.optional(name, type(depth + 1)));
        }
        yield new ColumnType.Struct(fields);
      }
      case "extension" -> {
        String name = string();
        expect(',');
        yield new ColumnType.Extension(name, "", closed(type(depth + 1), '>'));
      }
      default -> null;
    };
  }

  private TimeUnit unit() {
    int digits = Integer.parseInt(expect(UNIT_DIGITS, "0, 3, 6 or 9 digits"));
    return TimeUnit.fromFlatbufID((short) (digits / 3));
  }

  private int number(int least, int most) {
    String expected =
        "a number from " + least + (most == Integer.MAX_VALUE ? " up" : " to " + most);
    int start = at;
    int number = Integer.parseInt(expect(NUMBER, expected));
    if (number < least || number > most) {
      at = start;
      throw unexpected(expected);
    }
    return number;
  }

  private String string() {
    return unquote(expect(STRING, "a name in single quotes"));
  }

  private ColumnType closed(ColumnType type, char mark) {
    expect(mark);
    return type;
  }

  private void expect(char mark) {
    if (!accept(mark)) {
      throw unexpected(String.valueOf(mark));
    }
  }

  private boolean accept(char mark) {
    boolean found = skipSpaces() < text.length() && text.charAt(at) == mark;
    at += found ? 1 : 0;
    return found;
  }

  private String expect(Pattern token, String expected) {
    String found = accept(token);
    if (found == null) {
      throw unexpected(expected);
    }
    return found;
  }

  private @Nullable String accept(Pattern token) {
    Matcher matcher = token.matcher(text).region(skipSpaces(), text.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    at = matcher.end();
    return matcher.group();
  }

  private int skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private IllegalArgumentException unexpected(String expected) {
    String found = skipSpaces() == text.length() ? "the end" : text.substring(at);
    return new IllegalArgumentException(
        "expected " + expected + " but found " + found + (at == 0 ? "" : " in " + text));
  }
}
