package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Period;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.arrow.vector.PeriodDuration;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The expected values of an Arrow integration file, in the form that {@link Samples#rows} has. */
final class IntegrationJson {
  /** Stands for a time that microseconds in a long cannot hold. */
  static final Object DOES_NOT_FIT = new Object();

  private final JsonNode file;

  IntegrationJson(Path path) throws IOException {
    try (var in = new GZIPInputStream(Files.newInputStream(path))) {
      file = new ObjectMapper().readTree(in);
    }
  }

  List<JsonNode> fields() {
    return file.at("/schema/fields").valueStream().toList();
  }

  List<Object> column(int index) {
    List<Object> values = new ArrayList<>();
    for (JsonNode batch : file.get("batches")) {
      for (int row = 0; row < batch.get("count").asInt(); row++) {
        values.add(value(fields().get(index), batch.get("columns").get(index), row));
      }
    }
    return values;
  }

  /** The values in the column's basic form. No file has a nested timestamp or duration. */
  List<Object> basicColumn(int index) {
    JsonNode type = fields().get(index).get("type");
    if (!List.of("timestamp", "duration").contains(type.get("name").asText())) {
      return column(index);
    }
    return column(index).stream()
        .map(value -> value == null ? null : microseconds((long) value, unit(type)))
        .toList();
  }

  /** The column's type, if it has a unit or a size that a reader must keep. */
  Optional<ArrowType> keptType(int index) {
    JsonNode type = fields().get(index).get("type");
    return Optional.ofNullable(
        switch (type.get("name").asText()) {
          case "timestamp" ->
              new ArrowType.Timestamp(unit(type), type.path("timezone").textValue());
          case "duration" -> new ArrowType.Duration(unit(type));
          case "time" -> new ArrowType.Time(unit(type), type.get("bitWidth").asInt());
          case "fixedsizebinary" -> new ArrowType.FixedSizeBinary(type.get("byteWidth").asInt());
          case "fixedsizelist" -> new ArrowType.FixedSizeList(type.get("listSize").asInt());
          default -> null;
        });
  }

  private static TimeUnit unit(JsonNode type) {
    return TimeUnit.valueOf(type.get("unit").asText());
  }

  private Object value(JsonNode field, JsonNode array, int row) {
    if (!field.has("dictionary") || isNull(array, row)) {
      return plainValue(field, array, row);
    }
    JsonNode id = field.at("/dictionary/id");
    JsonNode dictionary =
        file.get("dictionaries")
            .valueStream()
            .filter(entry -> entry.get("id").equals(id))
            .findFirst()
            .orElseThrow();
    return plainValue(field, dictionary.at("/data/columns/0"), array.get("DATA").get(row).asInt());
  }

  private static boolean isNull(JsonNode array, int row) {
    return array.path("VALIDITY").path(row).asInt() == 0;
  }

  private Object plainValue(JsonNode field, JsonNode array, int row) {
    if (isNull(array, row)) {
      return null;
    }
    JsonNode type = field.get("type");
    JsonNode data = array.path("DATA").path(row);
    return switch (type.get("name").asText()) {
      case "bool" -> data.asBoolean();
      case "int" ->
          type.get("bitWidth").asInt() == 64 && !type.get("isSigned").asBoolean()
              ? new BigDecimal(data.asText())
              : (Object) data.asLong();
      case "floatingpoint" ->
          type.get("precision").asText().equals("DOUBLE")
              ? data.asDouble()
              : (Object) data.floatValue();
      case "decimal" -> new BigDecimal(new BigInteger(data.asText()), type.get("scale").asInt());
      case "utf8", "largeutf8" -> data.asText();
      case "binary", "largebinary", "fixedsizebinary" -> data.asText().toLowerCase(Locale.ROOT);
      case "utf8view" ->
          view(array, row, bytes -> new String(bytes, UTF_8)).orElseGet(() -> inlined(array, row));
      case "binaryview" ->
          view(array, row, HexFormat.of()::formatHex)
              .orElseGet(() -> inlined(array, row).toLowerCase(Locale.ROOT));
      case "date" -> data.asLong() / (type.get("unit").asText().equals("DAY") ? 1 : 86_400_000);
      case "timestamp", "duration", "time" -> data.asLong();
      case "interval" ->
          new PeriodDuration(
              Period.of(0, data.get("months").asInt(), data.get("days").asInt()),
              Duration.ofNanos(data.get("nanoseconds").asLong()));
      case "struct" ->
          IntStream.range(0, field.get("children").size())
              .mapToObj(i -> value(field.get("children").get(i), array.get("children").get(i), row))
              .toList();
      case "map" ->
          new HashSet<>(
              elements(
                  field,
                  array,
                  array.get("OFFSET").get(row).asInt(),
                  array.get("OFFSET").get(row + 1).asInt()));
      case "list", "largelist" ->
          elements(
              field,
              array,
              array.get("OFFSET").get(row).asInt(),
              array.get("OFFSET").get(row + 1).asInt());
      case "fixedsizelist" ->
          elements(
              field,
              array,
              row * type.get("listSize").asInt(),
              (row + 1) * type.get("listSize").asInt());
      default -> throw new AssertionError(type);
    };
  }

  private List<Object> elements(JsonNode field, JsonNode array, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(i -> value(field.at("/children/0"), array.at("/children/0"), i))
        .toList();
  }

  private static String inlined(JsonNode array, int row) {
    return array.get("VIEWS").get(row).get("INLINED").asText();
  }

  private static Optional<String> view(JsonNode array, int row, Function<byte[], String> format) {
    JsonNode view = array.get("VIEWS").get(row);
    if (view.has("INLINED")) {
      return Optional.empty();
    }
    byte[] buffer =
        HexFormat.of()
            .parseHex(
                array.get("VARIADIC_DATA_BUFFERS").get(view.get("BUFFER_INDEX").asInt()).asText());
    int offset = view.get("OFFSET").asInt();
    return Optional.of(
        format.apply(Arrays.copyOfRange(buffer, offset, offset + view.get("SIZE").asInt())));
  }

  private static Object microseconds(long value, TimeUnit unit) {
    int exponent = 6 - 3 * unit.getFlatbufID();
    try {
      return BigDecimal.valueOf(value).scaleByPowerOfTen(exponent).longValueExact();
    } catch (ArithmeticException e) {
      return DOES_NOT_FIT;
    }
  }
}
