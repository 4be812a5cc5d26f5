package dev.nativesource.internal.value;

import static java.util.stream.Collectors.joining;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.schema.Column;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds columns by their names, without regard to case or underscores. Immutable. */
public final class ColumnNames {
  private static final int NAMES_IN_MESSAGE = 20;

  private final List<Column> columns;
  private final Map<String, List<Integer>> positions = new HashMap<>();

  public ColumnNames(List<Column> columns) {
    this.columns = columns;
    for (int i = 0; i < columns.size(); i++) {
      positions.computeIfAbsent(fold(columns.get(i).name()), any -> new ArrayList<>()).add(i);
    }
  }

  /**
   * Returns the position of the one column that matches a name.
   *
   * @param wanted what asks for the column, for the message
   */
  public int find(String name, String wanted) {
    List<Integer> matches = positions.getOrDefault(fold(name), List.of());
    if (matches.size() == 1) {
      return matches.get(0);
    }
    throw new Fault(
        ErrorCode.INVALID_ARGUMENT,
        matches.isEmpty()
            ? "there is no column for %s among (%s)".formatted(wanted, list(columns))
            : "%s is ambiguous: it matches the columns (%s)"
                .formatted(wanted, list(matches.stream().map(columns::get).toList())));
  }

  private static String fold(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  private static String list(List<Column> columns) {
    int hidden = columns.size() - NAMES_IN_MESSAGE;
    return columns.stream()
        .limit(NAMES_IN_MESSAGE)
        .map(column -> Names.quote(List.of(column.name())))
        .collect(joining(", ", "", hidden > 0 ? " and " + hidden + " more" : ""));
  }
}
