package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.AMBIGUOUS_NAME;
import static io.trino.spi.StandardErrorCode.TABLE_NOT_FOUND;
import static java.util.stream.Collectors.joining;

import dev.nativesource.NativeSource;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.SchemaTableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The tables that a source lists, under Trino's names. Those are in lower case and have one level
 * of schemas, so one of them may stand for several tables. Each call asks the source.
 */
final class SourceTables {
  private final ConfiguredSource source;

  SourceTables(ConfiguredSource source) {
    this.source = source;
  }

  List<String> schemas() {
    return source.withSource(open -> namespaces(open).map(SourceTables::schemaOf).toList());
  }

  /** Returns the exact paths that each name stands for. */
  Map<SchemaTableName, List<List<String>>> list(Optional<String> schema) {
    return source.withSource(open -> list(open, schema));
  }

  private static Map<SchemaTableName, List<List<String>>> list(
      NativeSource open, Optional<String> wanted) {
    Map<SchemaTableName, List<List<String>>> paths = new LinkedHashMap<>();
    for (List<String> namespace : namespaces(open).toList()) {
      String schema = schemaOf(namespace);
      if (!wanted.orElse(schema).equals(schema)) {
        continue;
      }
      for (String table : open.catalog().tables(namespace)) {
        if (!table.isEmpty()) {
          paths
              .computeIfAbsent(new SchemaTableName(schema, table), _ -> new ArrayList<>())
              .add(Stream.concat(namespace.stream(), Stream.of(table)).toList());
        }
      }
    }
    return paths;
  }

  /** Trino has an information_schema of its own, and no empty names. */
  private static Stream<List<String>> namespaces(NativeSource open) {
    return open.catalog().namespaces().stream()
        .filter(namespace -> !List.of("", "information_schema").contains(schemaOf(namespace)));
  }

  private static String schemaOf(List<String> namespace) {
    return namespace.isEmpty()
        ? TableId.DEFAULT_SCHEMA
        : String.join(".", namespace).toLowerCase(Locale.ENGLISH);
  }

  Optional<TableDefinition> find(SchemaTableName name) {
    return source.withSource(
        open ->
            Optional.ofNullable(list(open, Optional.of(name.getSchemaName())).get(name))
                .map(paths -> define(open, name, paths)));
  }

  TableDefinition define(SchemaTableName name, List<List<String>> paths) {
    return source.withSource(open -> define(open, name, paths));
  }

  private TableDefinition define(
      NativeSource open, SchemaTableName name, List<List<String>> paths) {
    // Trino lowers even a quoted name, so preferring one spelling could read the wrong table.
    if (paths.size() > 1) {
      throw new TrinoException(
          AMBIGUOUS_NAME,
          "Table %s could be %s. Give each a name of its own with the property table.NAME.source"
              .formatted(name, paths.stream().map(List::toString).collect(joining(" or "))));
    }
    List<String> path = paths.getFirst();
    Map<String, String> options =
        open.catalog()
            .findTable(path.subList(0, path.size() - 1), path.getLast())
            .orElseThrow(
                () ->
                    new TrinoException(
                        TABLE_NOT_FOUND, "The source lists table " + name + " but cannot find it"));
    Map<String, String> shared = open.secrets().reveal();
    boolean ownSecrets =
        open.secretOptions().stream()
            .anyMatch(key -> !Objects.equals(options.get(key), shared.get(key)));
    var id = new TableId(name, path, ownSecrets);
    return new TableDefinition(id, source.ofTable(id, options), Optional.empty());
  }

  /** Returns a source that opens a table's partitions. It asks the library only if it must. */
  ConfiguredSource forPartitions(TableId id) {
    return id.ownSecrets() ? define(id.name(), List.of(id.path())).source() : source.ofTable(id);
  }
}
