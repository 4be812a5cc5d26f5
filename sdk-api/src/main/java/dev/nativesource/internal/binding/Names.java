package dev.nativesource.internal.binding;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes users' text so that it cannot pass for SQL, or drive a terminal. */
public final class Names {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Set<String> KEYWORDS =
      Set.of("and", "false", "in", "is", "not", "null", "or", "true");

  private Names() {}

  /** Joins a path with dots. A name that is not a plain word stands in backticks. */
  public static String quote(List<String> path) {
    return path.stream().map(Names::quote).collect(joining("."));
  }

  static String quote(String name) {
    return PLAIN.matcher(name).matches() && !KEYWORDS.contains(name.toLowerCase(Locale.ROOT))
        ? name
        : "`" + printable(name).replace("`", "``") + "`";
  }

  /** Escapes backslashes, and characters that are invisible or move the cursor. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      switch (Character.getType(point)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR -> {
          for (char unit : Character.toChars(point)) {
            out.append("\\u").append(HexFormat.of().toHexDigits(unit));
          }
        }
        default -> out.append(point == '\\' ? "\\" : "").appendCodePoint(point);
      }
    }
    return out.toString();
  }
}
