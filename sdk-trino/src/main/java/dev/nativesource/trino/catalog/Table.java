package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

import dev.nativesource.io.FileIO;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.RowType;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A table with the columns that it had at one moment. Immutable. */
public final class Table {
  private final TableDefinition definition;
  private final SourceSchema schema;

  /** By the names that Trino uses, which are in lower case. */
  private final Map<String, TableColumn> columns;

  Table(TableDefinition definition, SourceSchema schema, TypeMapping types) {
    this.definition = definition;
    this.schema = schema;
    columns = new LinkedHashMap<>();
    for (Column column : schema.columns()) {
      columns.merge(
          key(column.name()),
          describe(column, types),
          (first, _) ->
              TableColumn.refused(first.column(), "several columns have that name, ignoring case"));
    }
  }

  private Table(Table table, TableDefinition definition) {
    this.definition = definition;
    schema = table.schema;
    columns = table.columns;
  }

  Table with(FileIO files) {
    return new Table(this, definition.with(files));
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ENGLISH);
  }

  private static TableColumn describe(Column column, TypeMapping types) {
    Column exchanged = TypeMapping.exchanged(column);
    return types
        .toTrino(exchanged.type())
        .map(type -> new TableColumn(exchanged, type, Optional.empty()))
        .orElseGet(
            () -> TableColumn.refused(column, "Trino has no match for its type, " + column.type()));
  }

  public TableId id() {
    return definition.id();
  }

  public ConfiguredSource source() {
    return definition.source();
  }

  /**
   * Returns the schema to give the source: these columns as Trino takes them, and the others as
   * they are. A library that does not prune sends those too, and converting them could fail.
   */
  public SourceSchema schema(Collection<NativeColumnHandle> used) {
    Map<String, Column> exchanged = new HashMap<>();
    used.forEach(handle -> exchanged.put(handle.path().getFirst(), root(handle).column()));
    return new SourceSchema(
        schema.columns().stream().map(own -> exchanged.getOrDefault(own.name(), own)).toList());
  }

  /** Returns the top-level column that a handle reads. */
  private TableColumn root(NativeColumnHandle handle) {
    return requireNonNull(columns.get(key(handle.path().getFirst())));
  }

  /** Returns a field of a struct, unless its name alone does not tell it from the others. */
  public Optional<NativeColumnHandle> field(NativeColumnHandle struct, int index) {
    List<Column> fields = root(struct).column().children();
    for (String name : struct.path().subList(1, struct.path().size())) {
      fields =
          fields.stream().filter(it -> it.name().equals(name)).findFirst().orElseThrow().children();
    }
    String name = fields.get(index).name();
    if (fields.stream().filter(it -> key(it.name()).equals(key(name))).count() > 1) {
      return Optional.empty();
    }
    return Optional.of(
        NativeColumnHandle.of(
            Stream.concat(struct.path().stream(), Stream.of(name)).toList(),
            ((RowType) struct.type()).getFields().get(index).getType()));
  }

  public ColumnMetadata metadata(NativeColumnHandle handle) {
    return handle.path().size() == 1 && root(handle).handle().equals(handle)
        ? root(handle).metadata()
        : new ColumnMetadata(handle.toString(), handle.type());
  }

  public List<NativeColumnHandle> handles() {
    return columns.values().stream().map(TableColumn::handle).toList();
  }

  public Map<String, ColumnHandle> handlesByName() {
    Map<String, ColumnHandle> handles = new LinkedHashMap<>();
    columns.forEach((name, column) -> handles.put(name, column.handle()));
    return handles;
  }

  public List<ColumnMetadata> metadata() {
    return columns.values().stream().map(TableColumn::metadata).toList();
  }

  public boolean isUsable(NativeColumnHandle handle) {
    return handle.path().isEmpty() || root(handle).refusal().isEmpty();
  }

  /** Refuses the first of these columns that cannot be read or written. */
  public void checkUsable(List<NativeColumnHandle> handles) {
    for (NativeColumnHandle handle : handles) {
      if (!isUsable(handle)) {
        throw new TrinoException(
            NOT_SUPPORTED,
            "Column %s of table %s cannot be used: %s"
                .formatted(handle, id(), root(handle).refusal().orElseThrow()));
      }
    }
  }
}
