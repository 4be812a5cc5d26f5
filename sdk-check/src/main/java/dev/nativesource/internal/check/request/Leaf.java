package dev.nativesource.internal.check.request;

import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field of a struct, that a predicate can name.
 *
 * @param type as which it is compared
 * @param positions where it is at each level
 */
public record Leaf(ColumnReference reference, ColumnType type, List<Integer> positions) {
  /** Finds a leaf, unless these columns lack it or have several of its name. */
  public static Optional<Leaf> find(SourceSchema schema, ColumnReference reference) {
    List<Leaf> all = new ArrayList<>();
    collect(schema.columns(), List.of(), List.of(), all);
    return all.stream().filter(leaf -> leaf.reference.equals(reference)).findFirst();
  }

  /** Finds leaves that these columns are known to have. */
  public static List<Leaf> all(SourceSchema schema, Stream<ColumnReference> references) {
    return references.map(it -> find(schema, it).orElseThrow()).toList();
  }

  /** Returns at most this many. Every type gets a turn before any gets a second. */
  static List<Leaf> of(SourceSchema schema, int most) {
    List<Leaf> all = new ArrayList<>();
    collect(schema.columns(), List.of(), List.of(), all);
    Set<Object> families = new HashSet<>();
    List<Leaf> firsts = new ArrayList<>();
    List<Leaf> others = new ArrayList<>();
    all.forEach(leaf -> (families.add(leaf.family()) ? firsts : others).add(leaf));
    return Stream.concat(firsts.stream(), others.stream()).limit(most).toList();
  }

  /** A library has other code for each unit of time, but not for each precision of a decimal. */
  private Object family() {
    return type.kind() == ColumnType.Kind.ARROW ? type : type.kind();
  }

  /** Returns the positions of the columns that a name identifies. */
  static List<Integer> unambiguous(List<Column> columns) {
    Map<String, Long> uses =
        columns.stream().collect(Collectors.groupingBy(Column::name, Collectors.counting()));
    return IntStream.range(0, columns.size())
        .filter(i -> uses.getOrDefault(columns.get(i).name(), 0L) == 1)
        .boxed()
        .toList();
  }

  private static void collect(
      List<Column> columns, List<String> path, List<Integer> positions, List<Leaf> leaves) {
    for (int i : unambiguous(columns)) {
      Column column = columns.get(i);
      var leaf =
          new Leaf(
              new ColumnReference(append(path, column.name())),
              Values.compared(column.type()),
              append(positions, i));
      leaves.add(leaf);
      if (column.type() instanceof ColumnType.Struct struct) {
        collect(struct.fields(), leaf.reference.path(), leaf.positions, leaves);
      }
    }
  }

  private static <T> List<T> append(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }

  /** Returns the values that are not null, in the order of their rows. */
  List<Object> valuesIn(Rows rows) {
    IntFunction<@Nullable Object> cells = cellsIn(rows);
    List<Object> values = new ArrayList<>();
    for (int row = 0; row < rows.count(); row++) {
      Object value = cells.apply(row);
      if (value != null) {
        values.add(value);
      }
    }
    return values;
  }

  /** Returns the value of each row. One that cannot be compared only shows that it is not null. */
  public IntFunction<@Nullable Object> cellsIn(Rows rows) {
    List<ArrayData> levels = new ArrayList<>();
    List<ArrayData> siblings = rows.columns();
    for (int position : positions) {
      levels.add(siblings.get(position));
      siblings = siblings.get(position).children();
    }
    IntFunction<Object> leaf =
        Values.isComparable(type) ? Values.of(type, levels.get(levels.size() - 1)) : row -> true;
    return row -> isNull(levels, row) ? null : leaf.apply(row);
  }

  /** Returns the values of some leaves in each row, in a form that is equal where they are. */
  public static IntFunction<List<@Nullable Object>> keysIn(List<Leaf> leaves, Rows rows) {
    List<IntFunction<@Nullable Object>> cells =
        leaves.stream().map(it -> it.cellsIn(rows)).toList();
    return row -> {
      List<@Nullable Object> key = new ArrayList<>(cells.size());
      cells.forEach(cell -> key.add(Values.canonical(cell.apply(row))));
      return key;
    };
  }

  /** Spells such a key for a message. */
  public static String describe(List<Leaf> leaves, List<@Nullable Object> key) {
    return IntStream.range(0, leaves.size())
        .mapToObj(
            i -> leaves.get(i).reference + "=" + Values.describe(leaves.get(i).type, key.get(i)))
        .collect(joining(", ", "(", ")"));
  }

  private static boolean isNull(List<ArrayData> levels, int row) {
    for (ArrayData level : levels) {
      if (level.isNull(row)) {
        return true;
      }
    }
    return false;
  }
}
