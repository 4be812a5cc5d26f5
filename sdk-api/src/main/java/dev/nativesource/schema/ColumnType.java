package dev.nativesource.schema;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A type of the contract. Types are immutable values, and {@code toString} gives their Spark SQL
 * names.
 */
public sealed interface ColumnType extends Serializable {
  ColumnType NULL = new Primitive(Kind.NULL);
  ColumnType BOOLEAN = new Primitive(Kind.BOOLEAN);
  ColumnType BYTE = new Primitive(Kind.BYTE);
  ColumnType SHORT = new Primitive(Kind.SHORT);
  ColumnType INTEGER = new Primitive(Kind.INTEGER);
  ColumnType LONG = new Primitive(Kind.LONG);
  ColumnType FLOAT = new Primitive(Kind.FLOAT);
  ColumnType DOUBLE = new Primitive(Kind.DOUBLE);
  ColumnType STRING = new Text(Text.BINARY_COLLATION);
  ColumnType BINARY = new Primitive(Kind.BINARY);
  ColumnType DATE = new Primitive(Kind.DATE);
  ColumnType TIMESTAMP = new Primitive(Kind.TIMESTAMP);
  ColumnType TIMESTAMP_NTZ = new Primitive(Kind.TIMESTAMP_NTZ);
  ColumnType CALENDAR_INTERVAL = new Primitive(Kind.CALENDAR_INTERVAL);

  /** Stands for a type that the contract lacks. A column that has it cannot be read. */
  ColumnType UNSUPPORTED = new Primitive(Kind.UNSUPPORTED);

  /** Returns the type without its parameters, to switch on. */
  Kind kind();

  /** A type without its parameters. */
  enum Kind {
    NULL,
    BOOLEAN,
    BYTE,
    SHORT,
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    BINARY,
    DATE,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    YEAR_MONTH_INTERVAL,
    DAY_TIME_INTERVAL,
    CALENDAR_INTERVAL,
    ARRAY,
    MAP,
    STRUCT,
    UNSUPPORTED
  }

  /** A type that has no parameters. Use the constants, such as {@link #LONG}. */
  record Primitive(Kind kind) implements ColumnType {
    private static final Set<Kind> WITH_PARAMETERS =
        Set.of(
            Kind.DECIMAL,
            Kind.STRING,
            Kind.YEAR_MONTH_INTERVAL,
            Kind.DAY_TIME_INTERVAL,
            Kind.ARRAY,
            Kind.MAP,
            Kind.STRUCT);

    public Primitive {
      if (WITH_PARAMETERS.contains(kind)) {
        throw new IllegalArgumentException(kind + " needs parameters");
      }
    }

    @Override
    public String toString() {
      return switch (kind) {
        case NULL -> "void";
        case BYTE -> "tinyint";
        case SHORT -> "smallint";
        case INTEGER -> "int";
        case LONG -> "bigint";
        case CALENDAR_INTERVAL -> "interval";
        default -> kind.name().toLowerCase(Locale.ROOT);
      };
    }
  }

  /** A number of {@code precision} digits, {@code scale} of them after the point. */
  record Decimal(int precision, int scale) implements ColumnType {
    public static final int MAX_PRECISION = 38;

    public Decimal {
      if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
        throw new IllegalArgumentException(
            "expected a decimal precision from 1 to 38 and a scale from 0 to the precision but found decimal(%d,%d)"
                .formatted(precision, scale));
      }
    }

    @Override
    public Kind kind() {
      return Kind.DECIMAL;
    }

    @Override
    public String toString() {
      return "decimal(" + precision + "," + scale + ")";
    }
  }

  /** A UTF-8 string, with the Spark name of its collation. */
  record Text(String collation) implements ColumnType {
    /** The default collation, which orders strings by their bytes. */
    public static final String BINARY_COLLATION = "UTF8_BINARY";

    public Text {
      if (collation.isEmpty() || collation.equalsIgnoreCase(BINARY_COLLATION)) {
        collation = BINARY_COLLATION;
      }
    }

    @Override
    public Kind kind() {
      return Kind.STRING;
    }

    @Override
    public String toString() {
      return collation.equals(BINARY_COLLATION) ? "string" : "string collate " + collation;
    }
  }

  /** A number of months. The fields are 0 for year and 1 for month. */
  record YearMonthInterval(int startField, int endField) implements ColumnType {
    private static final List<String> FIELDS = List.of("year", "month");

    public YearMonthInterval {
      checkInterval(FIELDS, startField, endField);
    }

    @Override
    public Kind kind() {
      return Kind.YEAR_MONTH_INTERVAL;
    }

    @Override
    public String toString() {
      return intervalName(FIELDS, startField, endField);
    }
  }

  /**
   * A number of microseconds. The fields are 0 for day, 1 for hour, 2 for minute and 3 for second.
   */
  record DayTimeInterval(int startField, int endField) implements ColumnType {
    private static final List<String> FIELDS = List.of("day", "hour", "minute", "second");

    public DayTimeInterval {
      checkInterval(FIELDS, startField, endField);
    }

    @Override
    public Kind kind() {
      return Kind.DAY_TIME_INTERVAL;
    }

    @Override
    public String toString() {
      return intervalName(FIELDS, startField, endField);
    }
  }

  /** A list of elements. */
  record Array(ColumnType element, boolean containsNull) implements ColumnType {
    @Override
    public Kind kind() {
      return Kind.ARRAY;
    }

    @Override
    public String toString() {
      return "array<" + element + ">";
    }
  }

  /** A list of keys with values. Keys are never null. */
  record Map(ColumnType key, ColumnType value, boolean valueContainsNull) implements ColumnType {
    @Override
    public Kind kind() {
      return Kind.MAP;
    }

    @Override
    public String toString() {
      return "map<" + key + "," + value + ">";
    }
  }

  /** Named fields. Two may have the same name. */
  record Struct(List<Column> fields) implements ColumnType {
    public Struct {
      fields = List.copyOf(fields);
    }

    @Override
    public Kind kind() {
      return Kind.STRUCT;
    }

    @Override
    public String toString() {
      return fields.stream()
          .map(field -> field.name() + ":" + field.type())
          .collect(joining(",", "struct<", ">"));
    }
  }

  private static void checkInterval(List<String> fields, int start, int end) {
    if (start < 0 || start > end || end >= fields.size()) {
      throw new IllegalArgumentException(
          "expected interval fields in order from 0 to %d but found %d to %d"
              .formatted(fields.size() - 1, start, end));
    }
  }

  private static String intervalName(List<String> fields, int start, int end) {
    return "interval " + fields.get(start) + (start == end ? "" : " to " + fields.get(end));
  }
}
