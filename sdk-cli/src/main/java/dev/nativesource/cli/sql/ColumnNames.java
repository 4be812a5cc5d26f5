package dev.nativesource.cli.sql;

import static java.util.stream.Collectors.joining;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the columns that SQL names. Case matters only between names that differ in nothing else.
 */
public final class ColumnNames {
  static final String QUOTED = "`(?:[^`]++|``)*+`|\"(?:[^\"]++|\"\")*+\"";
  static final String NAME = "(?:" + QUOTED + "|[\\p{L}_][\\p{L}\\p{M}\\p{N}_]*+)";

  private static final Pattern PART = Pattern.compile(NAME);
  private static final Pattern ITEM =
      Pattern.compile("\\G,\\s*+(?:(" + QUOTED + ")\\s*+(?=,|$)|([^,]*+))");
  private static final int NAMES_IN_MESSAGE = 20;

  private final SourceSchema schema;

  public ColumnNames(SourceSchema schema) {
    this.schema = schema;
  }

  /** Returns the exact names of the top-level columns in a list that commas separate. */
  public List<String> select(String list) {
    if (list.strip().equals("*")) {
      return schema.names();
    }
    List<String> names = new ArrayList<>();
    for (Matcher item = ITEM.matcher("," + list); item.find(); ) {
      String name = item.group(1) == null ? item.group(2).strip() : unquote(item.group(1));
      if (name.isEmpty() && item.group(1) == null) {
        throw new IllegalArgumentException("--select has an empty name");
      }
      names.add(find(schema.columns(), name, "column").name());
    }
    return names;
  }

  /** Returns the column or field that names joined by dots stand for. */
  Operand resolve(String dotted) {
    List<String> path = new ArrayList<>();
    ColumnType type = new ColumnType.Struct(schema.columns());
    for (Matcher part = PART.matcher(dotted); part.find(); ) {
      String name = unquote(part.group());
      ColumnType stored = type instanceof ColumnType.Extension it ? it.storage() : type;
      if (!(stored instanceof ColumnType.Struct struct)) {
        throw new IllegalArgumentException(
            "column %s is of type %s, so it has no field %s"
                .formatted(new ColumnReference(path), type, name));
      }
      Column column = find(struct.fields(), name, path.isEmpty() ? "column" : "field");
      path.add(column.name());
      type = column.type();
    }
    return new Operand(new ColumnReference(path), type);
  }

  private static Column find(List<Column> columns, String name, String noun) {
    List<Column> similar = columns.stream().filter(c -> c.name().equalsIgnoreCase(name)).toList();
    List<Column> exact = similar.stream().filter(c -> c.name().equals(name)).toList();
    List<Column> matches = exact.isEmpty() ? similar : exact;
    if (matches.isEmpty()) {
      throw new IllegalArgumentException(
          "there is no %s %s. The %ss are %s".formatted(noun, name, noun, list(columns)));
    }
    if (matches.size() > 1) {
      throw new IllegalArgumentException(
          "%s %s is ambiguous: it matches %s".formatted(noun, name, list(matches)));
    }
    return matches.get(0);
  }

  private static String list(List<Column> columns) {
    return columns.stream()
            .limit(NAMES_IN_MESSAGE)
            .map(column -> new ColumnReference(List.of(column.name())).toString())
            .collect(joining(", "))
        + (columns.size() > NAMES_IN_MESSAGE ? " and more" : "");
  }

  /** Removes the quotes around a name or a string, inside which a doubled quote stands for one. */
  static String unquote(String text) {
    String quote = text.substring(0, 1);
    return "`\"'".contains(quote)
        ? text.substring(1, text.length() - 1).replace(quote + quote, quote)
        : text;
  }
}
