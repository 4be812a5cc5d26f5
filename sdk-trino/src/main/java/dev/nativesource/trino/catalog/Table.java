package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static java.util.Objects.requireNonNull;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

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

  /** Returns the same columns with another user's definition. */
  public Table with(TableDefinition definition) {
    return new Table(this, definition);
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

  public String name() {
    return definition.name();
  }

  public TableDefinition definition() {
    return definition;
  }

  /**
   * Returns the schema to give the source: these columns as Trino takes them, and the others as
   * they are. A library that does not prune sends those too, and converting them could fail.
   */
  public SourceSchema schema(Collection<NativeColumnHandle> used) {
    Map<String, Column> exchanged = new HashMap<>();
    used.forEach(handle -> exchanged.put(handle.name(), column(handle).column()));
    return new SourceSchema(
        schema.columns().stream().map(own -> exchanged.getOrDefault(own.name(), own)).toList());
  }

  public TableColumn column(NativeColumnHandle handle) {
    return requireNonNull(columns.get(key(handle.name())), handle.name());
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

  /** Refuses the first of these columns that cannot be read or written. */
  public void checkUsable(List<NativeColumnHandle> handles) {
    for (NativeColumnHandle handle : handles) {
      Optional<String> refusal = column(handle).refusal();
      if (refusal.isPresent()) {
        throw new TrinoException(
            NOT_SUPPORTED,
            "Column %s of table %s cannot be used: %s".formatted(handle, name(), refusal.get()));
      }
    }
  }
}
