package dev.nativesource.predicate;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.schema.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one predicate from JSON whose keys come in the contract's order. */
final class PredicateReader {
  private static final Pattern DECIMAL_VALUE = Pattern.compile("-?\\d{1,76}(\\.\\d{1,76})?");
  private static final Set<String> NON_FINITE = Set.of("NaN", "Infinity", "-Infinity");

  private final JsonParser json;

  /** A long list repeats one name. */
  private final Map<String, ColumnType> types = new HashMap<>();

  PredicateReader(JsonParser json) {
    this.json = json;
  }

  Expression read() throws IOException {
    json.nextToken();
    Expression root = node(1);
    expect(json.nextToken() == null, "the end");
    return root;
  }

  private Expression node(int depth) throws IOException {
    if (depth > Predicate.MAX_DEPTH) {
      throw Predicate.tooDeep();
    }
    expect(json.hasToken(JsonToken.START_OBJECT), "an object");
    Expression node =
        switch (stringField("type")) {
          case "column" -> column();
          case "literal" -> literal();
          case "function" -> function(depth);
          default -> throw unexpected("column, literal or function");
        };
    json.nextToken();
    if (node instanceof Literal time
        && json.hasToken(JsonToken.FIELD_NAME)
        && json.currentName().equals(PredicateJson.EXTRA_NANOSECONDS)) {
      json.nextToken();
      node = time.withExtraNanoseconds((int) integer(Integer.MAX_VALUE));
      json.nextToken();
    }
    expect(json.hasToken(JsonToken.END_OBJECT), "the end of an object");
    return node;
  }

  private ColumnReference column() throws IOException {
    expect(field("name") == JsonToken.START_ARRAY, "an array of names");
    List<String> path = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      path.add(string());
    }
    return new ColumnReference(path);
  }

  private Predicate function(int depth) throws IOException {
    Operator operator = Operator.ofSymbol(stringField("name"));
    expect(field("children") == JsonToken.START_ARRAY, "an array of children");
    List<Expression> children = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      children.add(node(depth + 1));
    }
    return Predicate.of(operator, children);
  }

  private Literal literal() throws IOException {
    ColumnType type = type(stringField("dataType"));
    field("value");
    return Literal.of(type, value(type));
  }

  private ColumnType type(String name) throws IOException {
    try {
      return types.computeIfAbsent(name, it -> Literal.of(ColumnType.parse(it), null).type());
    } catch (IllegalArgumentException e) {
      throw unexpected("the type of a literal");
    }
  }

  private @Nullable Object value(ColumnType type) throws IOException {
    if (json.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> json.getBooleanValue();
      case BYTE -> (byte) integer(Byte.MAX_VALUE);
      case SHORT -> (short) integer(Short.MAX_VALUE);
      case INTEGER, DATE, YEAR_MONTH_INTERVAL -> (int) integer(Integer.MAX_VALUE);
      case LONG, TIMESTAMP, TIMESTAMP_NTZ, DAY_TIME_INTERVAL -> integer(Long.MAX_VALUE);
      case FLOAT -> Float.valueOf(floatingPoint());
      case DOUBLE -> Double.valueOf(floatingPoint());
      case DECIMAL -> decimal();
      case ARROW ->
          Domain.of(type) == Domain.EXACT ? decimal() : Long.valueOf(integer(Long.MAX_VALUE));
      case EXTENSION -> uuid();
      case STRING -> string();
      case BINARY -> Base64.getDecoder().decode(string());
      default -> throw unexpected("null");
    };
  }

  private BigDecimal decimal() throws IOException {
    expect(DECIMAL_VALUE.matcher(string()).matches(), "a plain decimal");
    return new BigDecimal(string());
  }

  private UUID uuid() throws IOException {
    UUID id = Casts.uuid(string());
    if (id == null) {
      throw unexpected("a UUID");
    }
    return id;
  }

  private long integer(long max) throws IOException {
    expect(json.hasToken(JsonToken.VALUE_NUMBER_INT), "an integer");
    long value = json.getLongValue();
    if (value > max || value < ~max) {
      throw unexpected("an integer from " + ~max + " to " + max);
    }
    return value;
  }

  private String floatingPoint() throws IOException {
    expect(json.currentToken().isNumeric() || NON_FINITE.contains(json.getText()), "a number");
    return json.getText();
  }

  private JsonToken field(String key) throws IOException {
    if (!key.equals(json.nextFieldName())) {
      throw unexpected("the key " + key);
    }
    return json.nextToken();
  }

  private String stringField(String key) throws IOException {
    field(key);
    return string();
  }

  private String string() throws IOException {
    expect(json.hasToken(JsonToken.VALUE_STRING), "a string");
    return json.getText();
  }

  private void expect(boolean holds, String expected) throws IOException {
    if (!holds) {
      throw unexpected(expected);
    }
  }

  private IllegalArgumentException unexpected(String expected) throws IOException {
    String found = json.hasCurrentToken() ? Sql.string(json.getText()) : "the end";
    return new IllegalArgumentException("expected " + expected + " but found " + found);
  }
}
