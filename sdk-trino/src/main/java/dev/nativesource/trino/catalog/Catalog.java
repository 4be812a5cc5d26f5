package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;

import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.trino.files.Storage;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A catalog's properties. They alone name sources, libraries and options. Thread-safe. */
public final class Catalog implements AutoCloseable {
  private static final String OPTION = "option.";
  private static final Pattern TABLE_PROPERTY =
      Pattern.compile("table\\.([^.]+)\\.(source|columns|option\\..+)");

  private final Map<String, TableDefinition> tables;
  private final TypeMapping types;
  private final Storage storage;

  private Catalog(Map<String, TableDefinition> tables, TypeMapping types, Storage storage) {
    this.tables = tables;
    this.types = types;
    this.storage = storage;
  }

  /** Checks the properties. It loads no library, so a broken source cannot stop a server. */
  public static Catalog parse(Map<String, String> properties, ConnectorContext context) {
    var types = new TypeMapping(context.getTypeManager());
    ReadOptions reading = LibrarySettings.readOptions(properties);
    Map<String, TableDefinition> tables = new TreeMap<>();
    byTable(properties).forEach((name, own) -> tables.put(name, define(name, own, reading, types)));
    boolean s3 = Storage.SWITCHES.stream().anyMatch(key -> LibrarySettings.isOn(key, properties));
    return new Catalog(
        Collections.unmodifiableMap(tables), types, Storage.start(s3, properties, context));
  }

  private static Map<String, Map<String, String>> byTable(Map<String, String> properties) {
    Map<String, Map<String, String>> tables = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          Matcher parts = TABLE_PROPERTY.matcher(key);
          if (parts.matches()) {
            tables.computeIfAbsent(parts.group(1), _ -> new HashMap<>()).put(parts.group(2), value);
          } else if (!LibrarySettings.KEYS.contains(key) && !Storage.takes(key)) {
            throw invalid(
                "Unknown property %s. Expected %s, %s, s3.KEY, table.NAME.source, table.NAME.columns or table.NAME.option.KEY"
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
    String source = properties.get("source");
    if (source == null) {
      throw invalid("Table " + name + " needs the property table." + name + ".source");
    }
    Map<String, String> options = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(OPTION)) {
            options.put(key.substring(OPTION.length()), value);
          }
        });
    Optional<SourceSchema> columns;
    try {
      columns = Optional.ofNullable(properties.get("columns")).map(types::parseColumns);
    } catch (RuntimeException e) {
      throw new TrinoException(
          CONFIGURATION_INVALID, "Invalid table." + name + ".columns: " + e.getMessage(), e);
    }
    return new TableDefinition(name, source, options, columns, reading);
  }

  private static TrinoException invalid(String message) {
    return new TrinoException(CONFIGURATION_INVALID, message);
  }

  public Set<String> names() {
    return tables.keySet();
  }

  /** Returns a table whose library reaches files as this user. */
  public TableDefinition definition(String name, ConnectorIdentity user) {
    TableDefinition definition = tables.get(name);
    if (definition == null) {
      throw new TrinoException(TABLE_NOT_FOUND, "This node's catalog has no table " + name);
    }
    return definition.with(storage.filesOf(user));
  }

  /** Returns a table with the columns that it has now. */
  public Table describe(String name, ConnectorIdentity user) {
    TableDefinition definition = definition(name, user);
    return new Table(definition, definition.schema(), types);
  }

  @Override
  public void close() {
    storage.close();
  }
}
