package dev.nativesource.schema;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * What a column's values are, however a batch encodes them. Types are immutable values, and each
 * has one spelling.
 *
 * <p>The <i>basic</i> types are Spark SQL's, which every source knows. Each has a constant or a
 * record here. Any other Arrow type is an {@link Arrow} or an {@link Extension}.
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

  ColumnType UUID = new Extension("arrow.uuid", "", new Arrow("w:16", List.of()));
  ColumnType JSON = new Extension("arrow.json", "", STRING);

  /** Stands for a type that the source or the SDK cannot serve. Such a column cannot be read. */
  ColumnType UNSUPPORTED = new Primitive(Kind.UNSUPPORTED);

  /** Returns the type without its parameters, to switch on. */
  Kind kind();

  // No method has a default. It would make each record's initialization wait for that of the
  // constants above, which waits for the records, so two threads could deadlock.

  /**
   * Returns the type of the vectors that readers give, which for an extension is its storage's.
   *
   * @throws IllegalArgumentException for {@link #UNSUPPORTED}
   */
  ArrowType arrowType();

  /**
   * Returns the nearest basic type, at every depth and without the metadata of fields. Scans and
   * writes convert between a type and its basic form, and fail on a value that would change. Times,
   * decimals of more than 38 digits and variants become {@link #UNSUPPORTED}.
   */
  ColumnType basic();

  /**
   * Returns the type that holds the values of an Arrow type without children, such as {@link #LONG}
   * for uint32. {@link SourceSchema#fromArrow} takes nested types too.
   */
  static ColumnType of(ArrowType type) {
    if ((type instanceof ArrowType.ExtensionType it ? it.storageType() : type).isComplex()) {
      throw new IllegalArgumentException("expected a type without children but found " + type);
    }
    return ArrowColumns.of(Field.nullable("", type), new MapDictionaryProvider(), 0).type();
  }

  /** Returns the type of lists that all have {@code size} elements, which is 1 or more. */
  static ColumnType fixedSizeList(ColumnType element, boolean containsNull, int size) {
    return new Arrow("+w:" + size, List.of(new Column("element", element, containsNull)));
  }

  /**
   * Reads a name as {@code toString} prints it, with keywords in any case. A name does not tell
   * what may be null, nor any metadata, so all elements and fields are nullable and have none.
   *
   * @throws IllegalArgumentException if the text names no type
   */
  static ColumnType parse(String name) {
    return TypeNames.parse(name);
  }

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
    UNSUPPORTED,
    ARROW,
    EXTENSION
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
            Kind.STRUCT,
            Kind.ARROW,
            Kind.EXTENSION);

    public Primitive {
      if (WITH_PARAMETERS.contains(kind)) {
        throw new IllegalArgumentException(kind + " needs parameters");
      }
    }

    @Override
    public ArrowType arrowType() {
      return switch (kind) {
        case NULL -> ArrowType.Null.INSTANCE;
        case BOOLEAN -> ArrowType.Bool.INSTANCE;
        case BYTE -> new ArrowType.Int(8, true);
        case SHORT -> new ArrowType.Int(16, true);
        case INTEGER -> new ArrowType.Int(32, true);
        case LONG -> new ArrowType.Int(64, true);
        case FLOAT -> new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
        case DOUBLE -> new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
        case BINARY -> ArrowType.Binary.INSTANCE;
        case DATE -> new ArrowType.Date(DateUnit.DAY);
        case TIMESTAMP -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");
        case TIMESTAMP_NTZ -> new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);
        case CALENDAR_INTERVAL -> new ArrowType.Interval(IntervalUnit.MONTH_DAY_NANO);
        default -> throw new IllegalArgumentException("An unsupported type has no Arrow type");
      };
    }

    @Override
    public ColumnType basic() {
      return this;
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
    public ArrowType arrowType() {
      return new ArrowType.Decimal(precision, scale, 128);
    }

    @Override
    public ColumnType basic() {
      return this;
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
    public ArrowType arrowType() {
      return ArrowType.Utf8.INSTANCE;
    }

    @Override
    public ColumnType basic() {
      return this;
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
    public ArrowType arrowType() {
      return new ArrowType.Interval(IntervalUnit.YEAR_MONTH);
    }

    @Override
    public ColumnType basic() {
      return this;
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
    public ArrowType arrowType() {
      return new ArrowType.Duration(TimeUnit.MICROSECOND);
    }

    @Override
    public ColumnType basic() {
      return this;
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
    public ArrowType arrowType() {
      return ArrowType.List.INSTANCE;
    }

    @Override
    public ColumnType basic() {
      return BasicForms.of(this, type -> false);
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
    public ArrowType arrowType() {
      return new ArrowType.Map(false);
    }

    @Override
    public ColumnType basic() {
      return BasicForms.of(this, type -> false);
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
    public ArrowType arrowType() {
      return ArrowType.Struct.INSTANCE;
    }

    @Override
    public ColumnType basic() {
      return BasicForms.of(this, type -> false);
    }

    @Override
    public String toString() {
      return fields.stream()
          .map(field -> TypeNames.ofField(field.name()) + ":" + field.type())
          .collect(joining(",", "struct<", ">"));
    }
  }

  /**
   * An Arrow type that is not basic, such as a timestamp in nanoseconds. Get one from {@link #of},
   * {@link #fixedSizeList} or {@link #parse}, and switch on its {@link #arrowType}.
   *
   * @param format its format string in Arrow's C data interface
   * @param children the one {@code element} of a fixed-size list, and otherwise none
   */
  record Arrow(String format, List<Column> children) implements ColumnType {
    public Arrow {
      ArrowType type = ArrowFormats.parse(format).orElse(null);
      if (type == null
          || !ArrowTypes.isKept(type)
          || children.size() != (type.isComplex() ? 1 : 0)) {
        throw new IllegalArgumentException(
            "expected an Arrow type that is neither basic nor an encoding but found \"%s\" with %d children"
                .formatted(format, children.size()));
      }
      format = ArrowFormats.format(type);
      children =
          children.stream().map(it -> new Column("element", it.type(), it.nullable())).toList();
    }

    @Override
    public Kind kind() {
      return Kind.ARROW;
    }

    @Override
    public ArrowType arrowType() {
      return ArrowFormats.parse(format).orElseThrow();
    }

    @Override
    public ColumnType basic() {
      return BasicForms.of(this, type -> false);
    }

    @Override
    public String toString() {
      return TypeNames.of(this);
    }
  }

  /**
   * An Arrow extension type: values of the type {@code storage} that have a further meaning.
   *
   * @param name such as {@code geoarrow.wkb}
   * @param metadata the extension's own parameters, often JSON or empty
   */
  record Extension(String name, String metadata, ColumnType storage) implements ColumnType {
    /** The name of Parquet's variant, whose storage is a struct of metadata and value. */
    public static final String VARIANT = "arrow.parquet.variant";

    public Extension {
      if (name.isEmpty() || storage instanceof Extension) {
        throw new IllegalArgumentException(
            "expected a named extension whose storage is no extension but found '%s' of %s"
                .formatted(name, storage));
      }
      // Arrow allows both spellings.
      if (name.equals("arrow.json") && metadata.equals("{}")) {
        metadata = "";
      }
    }

    @Override
    public Kind kind() {
      return Kind.EXTENSION;
    }

    @Override
    public ArrowType arrowType() {
      return storage.arrowType();
    }

    @Override
    public ColumnType basic() {
      return BasicForms.of(this, type -> false);
    }

    @Override
    public String toString() {
      return TypeNames.of(this);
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
