package dev.nativesource.flink.table;

import static java.util.stream.Collectors.joining;
import static org.apache.flink.table.factories.FactoryUtil.CONNECTOR;

import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.schema.SourceSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * The namespaces and tables of a source. Each call opens the source, since Flink may never close a
 * catalog.
 *
 * <p>Flink shows and stores a table's options, so they lack the secrets. The catalog's own factory
 * supplies those.
 */
final class NativeCatalog extends ReadOnlyCatalog {
  private static final String ROOT = "default";

  private final NativeTableFactory connector = new NativeTableFactory();
  private final NativeTable source;
  private final Map<String, String> connectorOptions;
  private final @Nullable String defaultDatabase;

  NativeCatalog(String name, Configuration options, @Nullable String defaultDatabase) {
    super(name);
    this.defaultDatabase = defaultDatabase;
    source = connector.table(options);
    connectorOptions = new HashMap<>(options.toMap());
    connectorOptions.keySet().removeAll(source.options().keySet());
    connectorOptions.put(CONNECTOR.key(), connector.factoryIdentifier());
  }

  private <T> T ask(NativeTable table, Function<NativeSource, T> question) {
    try (NativeSource opened = table.open()) {
      return question.apply(opened);
    } catch (NativeSourceException e) {
      throw new CatalogException("Catalog %s: %s".formatted(name, e.getMessage()), e);
    }
  }

  private <T> T ask(Function<Catalog, T> question) {
    return ask(source, opened -> question.apply(opened.catalog()));
  }

  /** Gives each namespace a name that no other has. */
  private static Map<String, List<String>> databases(Catalog catalog) {
    Map<String, List<String>> databases = new LinkedHashMap<>();
    List<List<String>> namespaces = catalog.namespaces();
    boolean hasRoot = namespaces.contains(List.<String>of());
    for (List<String> namespace : namespaces) {
      boolean clashes = hasRoot && namespace.equals(List.of(ROOT));
      String levels =
          namespace.stream()
              .map(
                  level ->
                      clashes || level.isBlank() || level.contains(".") || level.contains("\"")
                          ? quote(level)
                          : level)
              .collect(joining("."));
      databases.put(namespace.isEmpty() ? ROOT : levels, namespace);
    }
    return databases;
  }

  private static String quote(String level) {
    return '"' + level.replace("\"", "\"\"") + '"';
  }

  private static Optional<List<String>> namespace(Catalog catalog, String database) {
    return Optional.ofNullable(databases(catalog).get(database));
  }

  private Optional<NativeTable> find(ObjectPath path) {
    return ask(catalog ->
            namespace(catalog, path.getDatabaseName())
                .flatMap(namespace -> catalog.findTable(namespace, path.getObjectName())))
        .map(source::withOptions);
  }

  /** Fails for a source that has no catalog, or that lacks the default database. */
  @Override
  public void open() {
    List<String> databases = listDatabases();
    if (defaultDatabase != null && !databases.contains(defaultDatabase)) {
      throw new CatalogException(
          "Catalog %s has no database %s. Its databases are: %s"
              .formatted(name, defaultDatabase, databases));
    }
  }

  @Override
  public void close() {}

  @Override
  public String getDefaultDatabase() {
    if (defaultDatabase != null) {
      return defaultDatabase;
    }
    List<String> databases = listDatabases();
    return databases.size() == 1 ? databases.get(0) : ROOT;
  }

  @Override
  public List<String> listDatabases() {
    return List.copyOf(ask(NativeCatalog::databases).keySet());
  }

  @Override
  public boolean databaseExists(String database) {
    return listDatabases().contains(database);
  }

  @Override
  public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return new CatalogDatabaseImpl(Map.of(), null);
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return ask(catalog -> namespace(catalog, database).map(catalog::tables))
        .orElseThrow(() -> new DatabaseNotExistException(name, database));
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  @Override
  public CatalogTable getTable(ObjectPath path) throws TableNotExistException {
    NativeTable table = find(path).orElseThrow(() -> new TableNotExistException(name, path));
    return ask(table, opened -> describe(table, opened));
  }

  /** Leaves out the columns that Flink cannot read, and says so in the comment. */
  private CatalogTable describe(NativeTable table, NativeSource opened) {
    SourceSchema schema = opened.schema();
    Map<String, String> refusals = FlinkTypes.refusals(schema);
    return CatalogTable.newBuilder()
        .schema(
            Schema.newBuilder()
                .fromRowDataType(
                    DataTypes.of(NestedNulls.declare(FlinkTypes.usableColumns(schema))))
                .build())
        .comment(refusals.isEmpty() ? null : "Left out: " + String.join(". ", refusals.values()))
        .options(shownOptions(table, opened))
        .build();
  }

  private Map<String, String> shownOptions(NativeTable table, NativeSource opened) {
    Map<String, String> options = new HashMap<>(table.options());
    options.keySet().removeAll(opened.secretOptions());
    options.putAll(connectorOptions);
    return options;
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory());
  }

  private final class TableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public String factoryIdentifier() {
      return connector.factoryIdentifier();
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
      return connector.requiredOptions();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
      return connector.optionalOptions();
    }

    /**
     * A table gets the secrets only with the catalog's own library and options, since a hint could
     * send them to another address. Flink also comes here for a temporary table of any connector.
     */
    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
      Map<String, String> options = context.getCatalogTable().getOptions();
      Optional<NativeTable> own =
          context.isTemporary()
              ? Optional.empty()
              : find(context.getObjectIdentifier().toObjectPath());
      if (own.isPresent() && isUnchanged(own.get(), options)) {
        return connector.createSource(context, own.get());
      }
      return FactoryUtil.discoverFactory(
              context.getClassLoader(),
              DynamicTableSourceFactory.class,
              options.getOrDefault(CONNECTOR.key(), ""))
          .createDynamicTableSource(context);
    }

    private boolean isUnchanged(NativeTable own, Map<String, String> options) {
      Map<String, String> shown = ask(own, opened -> shownOptions(own, opened));
      return connector
          .table(Configuration.fromMap(shown))
          .equals(connector.table(Configuration.fromMap(options)));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
      throw refusal("write to a table");
    }
  }
}
