package dev.nativesource.spark;

import dev.nativesource.Catalog;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Redaction;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.SessionConf;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The tables of one native source, as a read-only catalog. {@code spark.sql.catalog.NAME} names
 * this class, {@code spark.sql.catalog.NAME.source} the source, and each other key below it an
 * option. It keeps nothing open, and asks the source each time. Thread-safe once initialized.
 */
public final class SourceCatalog implements TableCatalog, SupportsNamespaces {
  private static final String SOURCE = "source";

  private String name = "";
  private Options options = Options.of(Map.of());

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    this.name = name;
    this.options = Options.of(options.asCaseSensitiveMap());
  }

  @Override
  public String name() {
    return name;
  }

  private String setting(String option) {
    return "spark.sql.catalog." + name + "." + option;
  }

  private SourceCall call() {
    SparkVersion.check();
    String source = options.get(SOURCE);
    if (source == null) {
      throw NativeSparkException.raise(
          "The catalog %s needs the setting %s, with the name of a native source"
              .formatted(name, setting(SOURCE)));
    }
    return SourceCall.inActiveSession(source, options.without(SOURCE));
  }

  private <T> T ask(SourceCall call, Function<Catalog, T> question) {
    return call.apply(
        source -> {
          source.secrets().names().forEach(secret -> Redaction.hideSetting(setting(secret)));
          return question.apply(source.catalog());
        });
  }

  @Override
  public String[][] listNamespaces() {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) {
    List<List<String>> all = ask(call(), Catalog::namespaces);
    List<String> found = require(all, parent);
    return children(all, found).stream()
        .map(child -> append(found, child).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace) {
    require(ask(call(), Catalog::namespaces), namespace);
    return Map.of();
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return ask(
        call(),
        catalog -> {
          List<String> found = require(catalog.namespaces(), namespace);
          return catalog.tables(found).stream()
              .map(table -> Identifier.of(found.toArray(String[]::new), table))
              .toArray(Identifier[]::new);
        });
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    SourceCall call = call();
    Map<String, String> found =
        ask(call, catalog -> find(catalog, table))
            .orElseThrow(() -> new NoSuchTableException(table));
    return NativeTable.listed(name + "." + table, call.withOptions(Options.of(found)));
  }

  /** Tries the name as it is written first, which spares a database its listings. */
  private static Optional<Map<String, String>> find(Catalog catalog, Identifier table) {
    Optional<Map<String, String>> exact =
        catalog.findTable(List.of(table.namespace()), table.name());
    if (exact.isPresent()) {
      return exact;
    }
    return resolve(catalog.namespaces(), table.namespace())
        .flatMap(
            namespace ->
                match(catalog.tables(namespace), table.name())
                    .flatMap(spelled -> catalog.findTable(namespace, spelled)));
  }

  private static List<String> require(List<List<String>> all, String[] namespace) {
    return resolve(all, namespace)
        .orElseThrow(() -> Errors.rethrow(new NoSuchNamespaceException(namespace)));
  }

  /** Returns a namespace as the source spells it. The parents of those that it lists exist too. */
  private static Optional<List<String>> resolve(List<List<String>> all, String[] namespace) {
    Optional<List<String>> found = Optional.of(List.of());
    for (String level : namespace) {
      found = found.flatMap(at -> match(children(all, at), level).map(child -> append(at, child)));
    }
    return found;
  }

  private static List<String> children(List<List<String>> all, List<String> parent) {
    int depth = parent.size();
    return all.stream()
        .filter(namespace -> namespace.size() > depth && namespace.subList(0, depth).equals(parent))
        .map(namespace -> namespace.get(depth))
        .distinct()
        .toList();
  }

  private static List<String> append(List<String> parent, String child) {
    return Stream.concat(parent.stream(), Stream.of(child)).toList();
  }

  private static Optional<String> match(List<String> names, String written) {
    if (names.contains(written)) {
      return Optional.of(written);
    }
    if (SessionConf.current().isOn("spark.sql.caseSensitive")) {
      return Optional.empty();
    }
    List<String> alike = names.stream().filter(written::equalsIgnoreCase).toList();
    if (alike.size() > 1) {
      throw NativeSparkException.raise(
          "The name %s could be any of %s. Write it in the case of one".formatted(written, alike));
    }
    return alike.stream().findAny();
  }

  @Override
  @SuppressWarnings("deprecation") // The newer forms all end in this one.
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> properties) {
    throw readOnly("CREATE TABLE");
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) {
    throw readOnly("ALTER TABLE");
  }

  @Override
  public boolean dropTable(Identifier table) {
    throw readOnly("DROP TABLE");
  }

  @Override
  public boolean purgeTable(Identifier table) {
    return dropTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw readOnly("ALTER TABLE");
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> metadata) {
    throw readOnly("CREATE NAMESPACE");
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes) {
    throw readOnly("ALTER NAMESPACE");
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade) {
    throw readOnly("DROP NAMESPACE");
  }

  private RuntimeException readOnly(String statement) {
    Map<String, String> parameters =
        Map.of(
            "catalogName", "`" + name + "`", "operation", statement + ", because it is read-only");
    return Errors.rethrow(
        new AnalysisException("UNSUPPORTED_FEATURE.CATALOG_OPERATION", Scala.map(parameters)));
  }
}
