package dev.nativesource.internal.scan;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.decode.FieldSelection;
import dev.nativesource.internal.driver.SchemaLimits;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a scan returns.
 *
 * @param positions in the table, perhaps with repeats
 * @param fields those columns with pruned structs, or null if they were chosen by their names
 */
public record Projection(List<Integer> positions, @Nullable SourceSchema fields) {
  static Projection ofNames(Table table, List<String> names) {
    return new Projection(names.stream().map(table::position).toList(), null);
  }

  static Projection ofColumns(Table table, SourceSchema pruned) {
    List<Integer> positions = ofNames(table, SchemaLimits.check(pruned).names()).positions();
    List<Column> columns = new ArrayList<>();
    for (int position : positions) {
      Column whole = table.supported().columns().get(position);
      columns.add(FieldSelection.between(whole, pruned.columns().get(columns.size())).apply(whole));
    }
    return new Projection(positions, new SourceSchema(columns));
  }

  static Projection ofFields(Table table, List<ColumnReference> fields) {
    table.checkColumns(fields);
    return of(table.supported(), reads(table.supported(), fields));
  }

  /** Takes the part to keep of each column, by its position. */
  static Projection of(SourceSchema table, Map<Integer, FieldSelection> parts) {
    List<Column> columns = new ArrayList<>();
    parts.forEach((position, part) -> columns.add(part.apply(table.columns().get(position))));
    return new Projection(List.copyOf(parts.keySet()), new SourceSchema(columns));
  }

  /** Returns the part of each column that holds some fields, in the order of first mention. */
  static Map<Integer, FieldSelection> reads(SourceSchema table, List<ColumnReference> fields) {
    Map<Integer, FieldSelection> parts = new LinkedHashMap<>();
    if (fields.isEmpty()) {
      return parts;
    }
    var resolver = new ColumnResolver(table);
    for (ColumnReference field : fields) {
      List<Integer> path = resolver.resolve(field.path()).positions();
      parts.merge(
          path.get(0),
          FieldSelection.ofPath(table.columns().get(path.get(0)), path.subList(1, path.size())),
          FieldSelection::union);
    }
    return parts;
  }

  public SourceSchema schema(SourceSchema table) {
    return fields != null ? fields : ReadPlan.project(table, positions);
  }

  /** Returns the part to keep of the column at an index of this projection. */
  FieldSelection part(SourceSchema table, int index) {
    return fields == null
        ? FieldSelection.ALL
        : FieldSelection.between(
            table.columns().get(positions.get(index)), fields.columns().get(index));
  }

  /** Widens these columns to hold some more fields, and adds the other columns that hold them. */
  Projection with(SourceSchema table, List<ColumnReference> more) {
    Map<Integer, FieldSelection> parts = reads(table, more);
    List<Integer> all = new ArrayList<>(positions);
    Set<Integer> own = new HashSet<>(positions);
    parts.keySet().stream().filter(position -> !own.contains(position)).forEach(all::add);
    if (fields == null) {
      return new Projection(all, null);
    }
    List<Column> columns = new ArrayList<>();
    for (int position : all) {
      FieldSelection part = parts.getOrDefault(position, FieldSelection.NO_FIELDS);
      if (columns.size() < positions.size()) {
        part = part.union(part(table, columns.size()));
      }
      columns.add(part.apply(table.columns().get(position)));
    }
    return new Projection(all, new SourceSchema(columns));
  }

  /** Returns each column once, with no fewer fields than a library may be asked for. */
  Projection forLibrary(SourceSchema table) {
    Map<Integer, FieldSelection> parts = new LinkedHashMap<>();
    for (int i = 0; i < positions.size(); i++) {
      parts.merge(positions.get(i), part(table, i), FieldSelection::union);
    }
    parts.replaceAll((position, part) -> part.forLibrary(table.columns().get(position)));
    return of(table, parts);
  }
}
