package dev.nativesource.flink.table;

import java.util.List;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/** A catalog that refuses every change, and has no views, partitions, functions or statistics. */
abstract class ReadOnlyCatalog implements Catalog {
  final String name;

  ReadOnlyCatalog(String name) {
    this.name = name;
  }

  UnsupportedOperationException refusal(String change) {
    return new UnsupportedOperationException(
        "Catalog %s is read-only, so it cannot %s".formatted(name, change));
  }

  void requireDatabase(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(name, database);
    }
  }

  @Override
  public List<String> listViews(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return List.of();
  }

  @Override
  public List<String> listMaterializedTables(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return List.of();
  }

  @Override
  public List<String> listFunctions(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return List.of();
  }

  @Override
  public List<String> listProcedures(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return List.of();
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table)
      throws TableNotPartitionedException {
    throw new TableNotPartitionedException(name, table);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table, CatalogPartitionSpec spec)
      throws TableNotPartitionedException {
    throw new TableNotPartitionedException(name, table);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath table, List<Expression> filters) throws TableNotPartitionedException {
    throw new TableNotPartitionedException(name, table);
  }

  @Override
  public CatalogPartition getPartition(ObjectPath table, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    throw new PartitionNotExistException(name, table, spec);
  }

  @Override
  public CatalogTableStatistics getPartitionStatistics(ObjectPath table, CatalogPartitionSpec spec)
      throws PartitionNotExistException {
    throw new PartitionNotExistException(name, table, spec);
  }

  @Override
  public CatalogColumnStatistics getPartitionColumnStatistics(
      ObjectPath table, CatalogPartitionSpec spec) throws PartitionNotExistException {
    throw new PartitionNotExistException(name, table, spec);
  }

  @Override
  public boolean partitionExists(ObjectPath table, CatalogPartitionSpec spec) {
    return false;
  }

  @Override
  public CatalogFunction getFunction(ObjectPath path) throws FunctionNotExistException {
    throw new FunctionNotExistException(name, path);
  }

  @Override
  public boolean functionExists(ObjectPath path) {
    return false;
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath table) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public void createDatabase(String database, CatalogDatabase definition, boolean ignore) {
    throw refusal("create a database");
  }

  @Override
  public void alterDatabase(String database, CatalogDatabase definition, boolean ignore) {
    throw refusal("alter a database");
  }

  @Override
  public void dropDatabase(String database, boolean ignore, boolean cascade) {
    throw refusal("drop a database");
  }

  @Override
  public void createTable(ObjectPath table, CatalogBaseTable definition, boolean ignore) {
    throw refusal("create a table");
  }

  @Override
  public void alterTable(ObjectPath table, CatalogBaseTable definition, boolean ignore) {
    throw refusal("alter a table");
  }

  @Override
  public void dropTable(ObjectPath table, boolean ignore) {
    throw refusal("drop a table");
  }

  @Override
  public void createPartition(
      ObjectPath table, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignore) {
    throw refusal("create a partition");
  }

  @Override
  public void alterPartition(
      ObjectPath table, CatalogPartitionSpec spec, CatalogPartition definition, boolean ignore) {
    throw refusal("alter a partition");
  }

  @Override
  public void dropPartition(ObjectPath table, CatalogPartitionSpec spec, boolean ignore) {
    throw refusal("drop a partition");
  }

  @Override
  public void createFunction(ObjectPath path, CatalogFunction definition, boolean ignore) {
    throw refusal("create a function");
  }

  @Override
  public void alterFunction(ObjectPath path, CatalogFunction definition, boolean ignore) {
    throw refusal("alter a function");
  }

  @Override
  public void dropFunction(ObjectPath path, boolean ignore) {
    throw refusal("drop a function");
  }

  @Override
  public void renameTable(ObjectPath table, String newName, boolean ignore) {
    throw refusal("rename a table");
  }

  @Override
  public void alterTableStatistics(
      ObjectPath table, CatalogTableStatistics statistics, boolean ignore) {
    throw refusal("store statistics");
  }

  @Override
  public void alterTableColumnStatistics(
      ObjectPath table, CatalogColumnStatistics statistics, boolean ignore) {
    throw refusal("store statistics");
  }

  @Override
  public void alterPartitionStatistics(
      ObjectPath table,
      CatalogPartitionSpec spec,
      CatalogTableStatistics statistics,
      boolean ignore) {
    throw refusal("store statistics");
  }

  @Override
  public void alterPartitionColumnStatistics(
      ObjectPath table,
      CatalogPartitionSpec spec,
      CatalogColumnStatistics statistics,
      boolean ignore) {
    throw refusal("store statistics");
  }
}
