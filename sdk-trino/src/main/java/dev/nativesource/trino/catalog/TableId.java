package dev.nativesource.trino.catalog;

import io.trino.spi.connector.SchemaTableName;
import java.util.List;

/**
 * Names a table for every node. Trino shows it to users, so it has no option.
 *
 * @param path the exact namespace and name in the catalog's source, or empty for a table that the
 *     properties define
 * @param ownSecrets whether the source adds secrets for this table, which a worker must ask it for
 */
public record TableId(SchemaTableName name, List<String> path, boolean ownSecrets) {
  static final String DEFAULT_SCHEMA = "default";

  public TableId {
    path = List.copyOf(path);
  }

  static TableId configured(String table) {
    return new TableId(new SchemaTableName(DEFAULT_SCHEMA, table), List.of(), false);
  }

  @Override
  public String toString() {
    return path.isEmpty() ? name.getTableName() : name.toString();
  }
}
