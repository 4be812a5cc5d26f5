package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.trino.files.Storage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.security.ConnectorIdentity;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A catalog's properties. They alone name sources, libraries and options. Thread-safe. */
public final class Catalog implements AutoCloseable {
  private static final String SOURCE = "source";
  private static final String OPTION = "option.";
  private static final Pattern TABLE_PROPERTY =
      Pattern.compile("table\\.([^.]+)\\.(source|columns|option\\..+)");

  private final Map<SchemaTableName, TableDefinition> tables = new HashMap<>();
  private final Optional<ConfiguredSource> source;
  private final TypeMapping types;
  private final boolean pushesAggregates;
  private final Duration filterWait;
  private final Storage storage;

  /** Checks the properties. It loads no library, so a broken source cannot stop a server. */
  public Catalog(Map<String, String> properties, ConnectorContext context) {
    types = new TypeMapping(context.getTypeManager());
    ReadOptions reading = LibrarySettings.readOptions(properties);
    for (var own : byTable(properties).entrySet()) {
      TableDefinition table = define(own.getKey(), own.getValue(), reading, types);
      tables.put(table.id().name(), table);
    }
    Map<String, String> options = options(properties);
    source =
        Optional.ofNullable(properties.get(SOURCE))
            .map(name -> new ConfiguredSource("The catalog's source", name, options, reading));
    if (source.isEmpty() && !options.isEmpty()) {
      throw invalid("The properties option.KEY need the property source");
    }
    pushesAggregates = LibrarySettings.pushesAggregates(properties);
    filterWait = LibrarySettings.filterWait(properties);
    boolean s3 = Storage.SWITCHES.stream().anyMatch(key -> LibrarySettings.isOn(key, properties));
    storage = Storage.start(s3, properties, context);
  }

  private static Map<String, Map<String, String>> byTable(Map<String, String> properties) {
    Map<String, Map<String, String>> tables = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          Matcher parts = TABLE_PROPERTY.matcher(key);
          if (parts.matches()) {
            tables.computeIfAbsent(parts.group(1), _ -> new HashMap<>()).put(parts.group(2), value);
          } else if (!key.equals(SOURCE)
              && !key.startsWith(OPTION)
              && !LibrarySettings.KEYS.contains(key)
              && !Storage.takes(key)) {
            throw invalid(
                "Unknown property %s. Expected %s, %s, s3.KEY, source, option.KEY, table.NAME.source, table.NAME.columns or table.NAME.option.KEY"
                    .formatted(key, String.join(", ", LibrarySettings.KEYS), Storage.ENABLED));
          }
        });
    return tables;
  }

  private static TableDefinition define(
      String name, Map<String, String> properties, ReadOptions reading, TypeMapping types) {
    if (!name.equals(name.toLowerCase(Locale.ROOT))) {
      throw invalid("Table " + name + " needs a name in lower case, as Trino has no others");
    }
    String source = properties.get(SOURCE);
    if (source == null) {
      throw invalid("Table " + name + " needs the property table." + name + ".source");
    }
    Optional<SourceSchema> columns;
    try {
      columns = Optional.ofNullable(properties.get("columns")).map(types::parseColumns);
    } catch (RuntimeException e) {
      throw new TrinoException(
          CONFIGURATION_INVALID, "Invalid table." + name + ".columns: " + e.getMessage(), e);
    }
    return new TableDefinition(
        TableId.configured(name),
        new ConfiguredSource("Table " + name, source, options(properties), reading),
        columns);
  }

  private static Map<String, String> options(Map<String, String> properties) {
    Map<String, String> options = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(OPTION)) {
            options.put(key.substring(OPTION.length()), value);
          }
        });
    return options;
  }

  private static TrinoException invalid(String message) {
    return new TrinoException(CONFIGURATION_INVALID, message);
  }

  public boolean pushesAggregates() {
    return pushesAggregates;
  }

  /** Returns how long a scan's splits wait for a dynamic filter. */
  public Duration filterWait() {
    return filterWait;
  }

  private Optional<SourceTables> listed(ConnectorIdentity user) {
    return source.map(it -> new SourceTables(it.with(storage.filesOf(user))));
  }

  public List<String> schemas(ConnectorIdentity user) {
    Set<String> schemas = new TreeSet<>(listed(user).map(SourceTables::schemas).orElse(List.of()));
    if (source.isEmpty() || !tables.isEmpty()) {
      schemas.add(TableId.DEFAULT_SCHEMA);
    }
    return List.copyOf(schemas);
  }

  /** Lists tables without opening any. One that the properties define hides the source's. */
  public Map<SchemaTableName, Supplier<TableDefinition>> list(
      Optional<String> schema, ConnectorIdentity user) {
    Map<SchemaTableName, Supplier<TableDefinition>> all = new HashMap<>();
    listed(user)
        .ifPresent(
            listed ->
                listed
                    .list(schema)
                    .forEach((name, paths) -> all.put(name, () -> listed.define(name, paths))));
    if (schema.orElse(TableId.DEFAULT_SCHEMA).equals(TableId.DEFAULT_SCHEMA)) {
      tables.forEach((name, table) -> all.put(name, () -> table.with(storage.filesOf(user))));
    }
    return all;
  }

  /** Returns a table whose library reaches files as this user. */
  public Optional<TableDefinition> find(SchemaTableName name, ConnectorIdentity user) {
    return Optional.ofNullable(tables.get(name))
        .map(table -> table.with(storage.filesOf(user)))
        .or(() -> listed(user).flatMap(listed -> listed.find(name)));
  }

  /** Returns a table that the coordinator has found. */
  public TableDefinition definition(TableId id, ConnectorIdentity user) {
    Optional<TableDefinition> found =
        id.path().isEmpty()
            ? Optional.ofNullable(tables.get(id.name())).map(it -> it.with(storage.filesOf(user)))
            : listed(user).map(listed -> listed.define(id.name(), List.of(id.path())));
    return found.orElseThrow(
        () -> new TrinoException(TABLE_NOT_FOUND, "This node's catalog has no table " + id));
  }

  /** Returns as much of that table's source as its partitions need. */
  public ConfiguredSource forPartitions(TableId id, ConnectorIdentity user) {
    Optional<SourceTables> listed = id.path().isEmpty() ? Optional.empty() : listed(user);
    return listed.map(it -> it.forPartitions(id)).orElseGet(() -> definition(id, user).source());
  }

  /** Returns a table with the columns that it has now. */
  public Table describe(TableDefinition definition) {
    return describe(definition, definition.schema());
  }

  /** Returns a table with the columns that the coordinator saw. */
  public Table describe(TableDefinition definition, SourceSchema schema) {
    return new Table(definition, schema, types);
  }

  /** Returns the same table and columns, for a library that reaches files as this user. */
  public Table asUser(Table table, ConnectorIdentity user) {
    return table.with(storage.filesOf(user));
  }

  @Override
  public void close() {
    storage.close();
  }
}
