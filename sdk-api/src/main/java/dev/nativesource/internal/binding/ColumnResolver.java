package dev.nativesource.internal.binding;

import static java.util.stream.Collectors.joining;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds columns by their exact names, in constant time after the first. Not thread-safe. */
public final class ColumnResolver {
  private static final int AMBIGUOUS = -1;
  private static final int CANDIDATES_SHOWN = 10;

  private final Scope root;

  /**
   * A column's type, and its position at each level of nesting.
   *
   * @param inExtension whether it is a field of an extension type's storage
   */
  public record Resolved(List<Integer> positions, ColumnType type, boolean inExtension) {}

  public ColumnResolver(SourceSchema schema) {
    this.root = new Scope(schema.columns());
  }

  /** Finds a column, or throws an {@code IllegalArgumentException} that says why it cannot. */
  public Resolved resolve(List<String> path) {
    List<Integer> positions = new ArrayList<>();
    Scope scope = root;
    boolean inExtension = false;
    while (true) {
      int position = scope.find(path, positions.size());
      positions.add(position);
      ColumnType type = scope.columns.get(position).type();
      if (positions.size() == path.size()) {
        return new Resolved(positions, type, inExtension);
      }
      inExtension |= type instanceof ColumnType.Extension;
      if (!(ComparedTypes.stored(type) instanceof ColumnType.Struct struct)) {
        throw new IllegalArgumentException(
            "Unknown column %s: %s is of type %s, not a struct"
                .formatted(
                    Names.quote(path),
                    Names.quote(path.subList(0, positions.size())),
                    Names.printable(type.toString())));
      }
      scope = scope.structs.computeIfAbsent(position, unused -> new Scope(struct.fields()));
    }
  }

  /** The columns of a schema, or the fields of a struct. */
  private static final class Scope {
    final List<Column> columns;
    final Map<String, Integer> positions = new HashMap<>();
    final Map<Integer, Scope> structs = new HashMap<>();
    final Map<Integer, Boolean> supported = new HashMap<>();

    Scope(List<Column> columns) {
      this.columns = columns;
      for (int i = 0; i < columns.size(); i++) {
        positions.merge(columns.get(i).name(), i, (first, second) -> AMBIGUOUS);
      }
    }

    int find(List<String> path, int level) {
      Integer position = positions.get(path.get(level));
      if (position == null) {
        throw new IllegalArgumentException(
            "Unknown column " + Names.quote(path) + ". " + advice(path, level));
      }
      if (position == AMBIGUOUS) {
        throw new IllegalArgumentException(
            "Column %s is ambiguous: more than one has that name"
                .formatted(Names.quote(path.subList(0, level + 1))));
      }
      if (!supported.computeIfAbsent(position, at -> columns.get(at).isSupported())) {
        throw new IllegalArgumentException(
            "Column %s has an unsupported type, so a filter cannot read it"
                .formatted(Names.quote(path.subList(0, level + 1))));
      }
      return position;
    }

    private String advice(List<String> path, int level) {
      String name = path.get(level);
      Optional<String> otherCase =
          columns.stream().map(Column::name).filter(name::equalsIgnoreCase).findFirst();
      if (otherCase.isPresent()) {
        return "Names are case-sensitive: did you mean " + Names.quote(otherCase.get()) + "?";
      }
      int dot = name.indexOf('.');
      if (dot > 0 && positions.containsKey(name.substring(0, dot))) {
        return "To reach a field of a struct, give each name of its path separately";
      }
      String owner = level == 0 ? "The source" : Names.quote(path.subList(0, level));
      if (columns.isEmpty()) {
        return owner + " has no columns";
      }
      int hidden = columns.size() - CANDIDATES_SHOWN;
      return columns.stream()
          .limit(CANDIDATES_SHOWN)
          .map(column -> Names.quote(column.name()))
          .collect(joining(", ", owner + " has ", hidden > 0 ? " and " + hidden + " more" : ""));
    }
  }
}
