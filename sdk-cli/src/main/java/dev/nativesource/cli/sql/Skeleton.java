package dev.nativesource.cli.sql;

import static dev.nativesource.predicate.Predicates.literal;

import dev.nativesource.predicate.Predicate;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A condition with a placeholder for each name and literal.
 *
 * <p>JSqlParser's words are not Spark's: it reads {@code 1L} as a column and {@code year} as a
 * keyword, splits a quoted name at its dots, and accepts syntax of many dialects that a translation
 * could overlook. So it is given the structure alone, in a vocabulary that is closed.
 */
final class Skeleton {
  private static final Set<String> KEYWORDS =
      Set.of("AND", "BETWEEN", "ESCAPE", "IN", "IS", "LIKE", "NOT", "NULL", "OR");
  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "\\s++",
              "(?:(?<type>(?i:DATE|TIME(?:STAMP(?:_NTZ)?)?|UUID|X))\\s*+)?(?<string>'(?:[^']++|'')*+')",
              "(?<digits>[+-]?(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+)(?<suffix>\\w*+)",
              "(?<name>%1$s(?:\\.%1$s)*+)(?=(?<call>\\s*+\\()?)".formatted(ColumnNames.NAME),
              "(?<symbol><=>|<>|[<>=!]=|[<>=(),])"));
  private static final int EXCERPT_LENGTH = 40;

  private final String sql;
  private final ColumnNames columns;
  private final StringBuilder text = new StringBuilder();

  /** Lazy, so that a mistake of syntax is not reported as an unknown column. */
  private final Map<String, Supplier<Operand>> operands = new HashMap<>();

  /** From where each token starts in the skeleton to where it starts in the SQL. */
  private final NavigableMap<Integer, Integer> origins = new TreeMap<>();

  private String previous = "";
  private int depth;

  Skeleton(String sql, ColumnNames columns) {
    this.sql = sql;
    this.columns = columns;
    Matcher token = TOKEN.matcher(sql);
    for (int start = 0; start < sql.length(); start = token.end()) {
      if (!token.region(start, sql.length()).lookingAt()) {
        throw "'\"`".indexOf(sql.charAt(start)) < 0
            ? unsupportedFrom(start)
            : new IllegalArgumentException("a quote is not closed at: " + excerpt(start));
      }
      if (!token.group().isBlank()) {
        origins.put(text.length(), start);
        previous = translate(token);
        text.append(previous).append(' ');
      }
    }
    if (origins.isEmpty()) {
      throw new IllegalArgumentException("the condition is empty");
    }
    if (depth > 0) {
      throw new IllegalArgumentException("a parenthesis is not closed");
    }
  }

  String text() {
    return text.toString();
  }

  /** Returns what a placeholder stands for. */
  Operand operand(String placeholder) {
    Supplier<Operand> operand = operands.get(placeholder);
    if (operand == null) {
      throw new IllegalArgumentException("expected a column or a value but found " + placeholder);
    }
    return operand.get();
  }

  /** Returns the refusal of the SQL from the token at this offset of the skeleton. */
  IllegalArgumentException unsupportedAt(int offset) {
    return unsupportedFrom(Objects.requireNonNull(origins.floorEntry(offset)).getValue());
  }

  private String translate(Matcher token) {
    String type = token.group("type");
    String string = token.group("string");
    String digits = token.group("digits");
    String suffix = token.group("suffix");
    if (string != null) {
      String value = ColumnNames.unquote(string);
      String name =
          placeholder(
              () -> Operand.of(type == null ? literal(value) : Literals.typed(type, value)));
      // After ESCAPE, anything but a string would take the rest of the condition with it.
      return previous.equals("ESCAPE") ? "'" + name + "'" : name;
    }
    if (digits != null) {
      return placeholder(() -> Operand.of(Literals.number(digits, suffix)));
    }
    return token.group("name") == null ? symbol(token.group()) : word(token);
  }

  private String word(Matcher token) {
    String word = token.group();
    String upperCase = word.toUpperCase(Locale.ROOT);
    if (KEYWORDS.contains(upperCase)) {
      return upperCase;
    }
    if (token.group("call") != null) {
      if (!WhereClause.FUNCTIONS.containsKey(upperCase)) {
        throw new IllegalArgumentException(
            word + " is not supported. The functions are startswith, endswith and contains");
      }
      return upperCase;
    }
    return upperCase.equals("TRUE") || upperCase.equals("FALSE")
        ? placeholder(() -> Operand.of(literal(upperCase.equals("TRUE"))))
        : placeholder(() -> columns.resolve(word));
  }

  private String symbol(String symbol) {
    if (symbol.equals("(") && ++depth > Predicate.MAX_DEPTH) {
      throw new IllegalArgumentException(
          "parentheses may be nested at most " + Predicate.MAX_DEPTH + " deep");
    }
    if (symbol.equals(")") && --depth < 0) {
      throw new IllegalArgumentException("a parenthesis is closed but was not opened");
    }
    return symbol.equals("==") ? "=" : symbol;
  }

  private String placeholder(Supplier<Operand> operand) {
    String name = "v" + operands.size();
    operands.put(name, operand);
    return name;
  }

  private IllegalArgumentException unsupportedFrom(int start) {
    return new IllegalArgumentException("unsupported or incomplete SQL at: " + excerpt(start));
  }

  private String excerpt(int start) {
    int end = start + EXCERPT_LENGTH;
    return end < sql.length() ? sql.substring(start, end) + "..." : sql.substring(start);
  }
}
