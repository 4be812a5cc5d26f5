package dev.nativesource.flink.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.nativesource.flink.row.HeapColumnVector;
import dev.nativesource.predicate.ColumnReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.RowType;

/**
 * Fields of structs, each as a column of its own.
 *
 * @param read the pruned columns that hold them
 * @param paths the names that lead to each field
 * @param indexes the same paths, as positions in {@code read}
 */
record FlatFields(
    RowType read, RowType rowType, List<List<String>> paths, List<List<Integer>> indexes)
    implements Output {
  static FlatFields of(RowType declared, List<ColumnReference> fields, RowType produced) {
    List<List<String>> paths = fields.stream().map(ColumnReference::path).toList();
    List<RowType.RowField> columns = new ArrayList<>();
    byFirstName(paths)
        .forEach(
            (name, rest) ->
                columns.add(prune(declared.getFields().get(declared.getFieldIndex(name)), rest)));
    var read = new RowType(false, columns);
    return new FlatFields(
        read, produced, paths, paths.stream().map(path -> locate(read, path)).toList());
  }

  /** Returns the rest of each path, under its first name. */
  private static Map<String, List<List<String>>> byFirstName(List<List<String>> paths) {
    return paths.stream()
        .collect(
            groupingBy(
                path -> path.get(0),
                LinkedHashMap::new,
                mapping(path -> path.subList(1, path.size()), toList())));
  }

  /** Keeps what {@link dev.nativesource.scan.Scan#selectFields} keeps, in the same order. */
  private static RowType.RowField prune(RowType.RowField field, List<List<String>> paths) {
    if (paths.contains(List.<String>of())) {
      return field;
    }
    var struct = (RowType) field.getType();
    Map<String, List<List<String>>> wanted = byFirstName(paths);
    List<RowType.RowField> kept =
        struct.getFields().stream()
            .filter(child -> wanted.containsKey(child.getName()))
            .map(child -> prune(child, requireNonNull(wanted.get(child.getName()))))
            .toList();
    return new RowType.RowField(field.getName(), new RowType(struct.isNullable(), kept));
  }

  private static List<Integer> locate(RowType struct, List<String> path) {
    int index = struct.getFieldIndex(path.get(0));
    List<Integer> indexes = new ArrayList<>(List.of(index));
    if (path.size() > 1) {
      indexes.addAll(locate((RowType) struct.getTypeAt(index), path.subList(1, path.size())));
    }
    return indexes;
  }

  List<ColumnReference> references() {
    return paths.stream().map(ColumnReference::new).toList();
  }

  @Override
  public ColumnReference reference(int index) {
    return new ColumnReference(paths.get(index));
  }

  @Override
  public VectorizedColumnBatch copyOf(VectorSchemaRoot batch) {
    ColumnVector[] columns = HeapColumnVector.copyOf(batch, read).columns;
    var fields = new ColumnVector[indexes.size()];
    Arrays.setAll(fields, i -> follow(columns, indexes.get(i)));
    var flat = new VectorizedColumnBatch(fields);
    flat.setNumRows(batch.getRowCount());
    return flat;
  }

  private static ColumnVector follow(ColumnVector[] columns, List<Integer> path) {
    var vector = (HeapColumnVector) columns[path.get(0)];
    for (int index : path.subList(1, path.size())) {
      vector = vector.extractField(index);
    }
    return vector;
  }
}
