package dev.nativesource.internal.check.request;

import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.predicate.Literal;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * The values of one leaf at which a pushdown is most likely to go wrong.
 *
 * @param extremes the least and the greatest, which a library's statistics hold too
 * @param all those, the ends of batches, their neighbours, and the type's own special values
 */
record EdgeValues(List<Literal> extremes, List<Literal> all) {
  private static final int BATCHES = 3;
  private static final int LONGEST = 1000;

  static EdgeValues of(Leaf leaf, Sample sample) {
    ColumnType type = leaf.type();
    List<Object> extremes = new ArrayList<>();
    List<Object> seen = new ArrayList<>();
    Optional<Object> unusual = Optional.empty();
    for (Sample.Part part : sample.parts()) {
      List<Object> values = leaf.valuesIn(part.rows());
      values.removeIf(value -> !isFinite(value));
      if (values.isEmpty()) {
        continue;
      }
      if (seen.size() < 3 * BATCHES) {
        IntStream.of(0, values.size() / 2, values.size() - 1).forEach(i -> seen.add(values.get(i)));
      }
      unusual = unusual.or(() -> values.stream().filter(EdgeValues::isNotAscii).findFirst());
      values.addAll(extremes);
      extremes =
          List.of(
              Collections.min(values, Values::compare), Collections.max(values, Values::compare));
    }
    unusual.ifPresent(seen::add);
    List<Object> all = new ArrayList<>(extremes);
    all.addAll(seen);
    extremes.forEach(value -> all.addAll(neighbours(value)));
    all.addAll(specials(type));
    return new EdgeValues(literals(type, extremes), literals(type, all));
  }

  /** Neither NaN nor an infinity can be pushed. Comparisons with the extremes find them. */
  private static boolean isFinite(Object value) {
    return !(value instanceof Double || value instanceof Float)
        || Double.isFinite(((Number) value).doubleValue());
  }

  private static boolean isNotAscii(Object value) {
    return value instanceof String text && text.chars().anyMatch(unit -> unit > Byte.MAX_VALUE);
  }

  /** An integer that wraps around lands on the other end of its type, which is an edge too. */
  private static List<Object> neighbours(Object value) {
    if (value instanceof Byte number) {
      return List.of((byte) (number - 1), (byte) (number + 1));
    } else if (value instanceof Short number) {
      return List.of((short) (number - 1), (short) (number + 1));
    } else if (value instanceof Integer number) {
      return List.of(number - 1, number + 1);
    } else if (value instanceof Long number) {
      return List.of(number - 1, number + 1);
    } else if (value instanceof Float number) {
      return List.of(Math.nextDown(number), Math.nextUp(number));
    } else if (value instanceof Double number) {
      return List.of(Math.nextDown(number), Math.nextUp(number));
    } else if (value instanceof BigDecimal number) {
      return List.of(number.subtract(number.ulp()), number.add(number.ulp()));
    } else if (value instanceof String text) {
      return List.of(text + " ", text.toUpperCase(Locale.ROOT));
    } else if (value instanceof byte[] bytes) {
      return List.<Object>of(Arrays.copyOf(bytes, bytes.length + 1));
    } else if (value instanceof UUID id) {
      long high = id.getMostSignificantBits();
      long low = id.getLeastSignificantBits();
      return List.of(new UUID(high, low - 1), new UUID(high, low + 1));
    }
    return List.of();
  }

  private static List<Object> specials(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> List.of(false, true);
      case BYTE -> List.of((byte) 0, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case SHORT -> List.of((short) 0, Short.MIN_VALUE, Short.MAX_VALUE);
      case INTEGER -> List.of(0, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> List.of(0L, Long.MIN_VALUE, Long.MAX_VALUE);
      case FLOAT -> List.of(0f, -0f, Float.MAX_VALUE, -Float.MAX_VALUE);
      case DOUBLE -> List.of(0d, -0d, Double.MAX_VALUE, -Double.MAX_VALUE);
      case DECIMAL -> List.of(BigDecimal.ZERO);
      case DATE -> List.of(0, -1);
      case TIMESTAMP, TIMESTAMP_NTZ, ARROW -> List.of(0L, -1L);
      // Signed halves or bytes would put the second below the first.
      case EXTENSION -> List.of(new UUID(0, 0), new UUID(Long.MIN_VALUE, 0), new UUID(-1, -1));
      // UTF-16 and UTF-8 order the last two differently.
      case STRING ->
          List.of("", "\"\\", "é", Character.toString(0xFF5E), Character.toString(0x1F600));
      case BINARY -> List.of(new byte[0], new byte[] {Byte.MIN_VALUE}, new byte[] {-1});
      default -> List.of();
    };
  }

  static List<Literal> literals(ColumnType type, List<Object> values) {
    return values.stream()
        .filter(EdgeValues::isFinite)
        .flatMap(value -> Values.literal(type, shorten(value)).stream())
        .distinct()
        .toList();
  }

  private static Object shorten(Object value) {
    if (value instanceof String text && text.codePointCount(0, text.length()) > LONGEST) {
      return text.substring(0, text.offsetByCodePoints(0, LONGEST));
    }
    return value instanceof byte[] bytes && bytes.length > LONGEST
        ? Arrays.copyOf(bytes, LONGEST)
        : value;
  }
}
