package dev.nativesource.cli.sql;

import dev.nativesource.predicate.ColumnReference;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A table of a catalog. Its text has dots between the names, and backticks around any that is not a
 * plain word. Within those, a character that could drive a terminal is an escape.
 */
public record TableName(List<String> namespace, String name) {
  private static final Pattern PART =
      Pattern.compile("\\G\\.(?:(" + ColumnNames.QUOTED + ")|([^.`\"]++))");
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|u(\\p{XDigit}{4}))");

  /** Reads what {@code toString} gives. A name needs quotes only if it has a dot or a quote. */
  public static TableName parse(String text) {
    List<String> names = new ArrayList<>();
    int end = 0;
    for (Matcher part = PART.matcher("." + text); part.find(); end = part.end()) {
      names.add(
          part.group(1) == null ? part.group(2) : unescape(ColumnNames.unquote(part.group(1))));
    }
    if (end <= text.length()) {
      throw new IllegalArgumentException(
          "--table needs names with dots between, such as sales.orders");
    }
    return new TableName(names.subList(0, names.size() - 1), names.get(names.size() - 1));
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            it ->
                Matcher.quoteReplacement(
                    it.group(1) == null
                        ? "\\"
                        : Character.toString(Integer.parseInt(it.group(1), 16))));
  }

  @Override
  public String toString() {
    return new ColumnReference(Stream.concat(namespace.stream(), Stream.of(name)).toList())
        .toString();
  }
}
