package dev.nativesource.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;
import static java.util.Objects.requireNonNull;

import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import dev.nativesource.trino.catalog.TableDefinition;
import dev.nativesource.trino.catalog.TableId;
import dev.nativesource.trino.read.Aggregates;
import dev.nativesource.trino.read.NativeTableHandle;
import dev.nativesource.trino.read.Projections;
import dev.nativesource.trino.read.Pushdowns;
import dev.nativesource.trino.read.ScanPlanner;
import dev.nativesource.trino.write.PendingInsert;
import dev.nativesource.trino.write.SingleWriterPartitioning;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.AggregateFunction;
import io.trino.spi.connector.AggregationApplicationResult;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorOutputMetadata;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTableLayout;
import io.trino.spi.connector.ConnectorTableMetadata;
import io.trino.spi.connector.ConnectorTableVersion;
import io.trino.spi.connector.ConnectorWritableTableHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.ConstraintApplicationResult;
import io.trino.spi.connector.LimitApplicationResult;
import io.trino.spi.connector.ProjectionApplicationResult;
import io.trino.spi.connector.RelationColumnsMetadata;
import io.trino.spi.connector.RetryMode;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SortItem;
import io.trino.spi.connector.TopNApplicationResult;
import io.trino.spi.expression.ConnectorExpression;
import io.trino.spi.statistics.ComputedStatistics;
import io.trino.spi.statistics.TableStatistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One transaction, in which each table keeps the columns that it had at first. Thread-safe, since a
 * rollback may race with any other call. Closing it aborts an insert that has not been committed.
 */
final class NativeMetadata implements ConnectorMetadata, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NativeMetadata.class);

  private final Catalog catalog;
  private final Map<SchemaTableName, Table> tables = new ConcurrentHashMap<>();

  /** By query id, so that a later statement of the transaction sees the source's later rows. */
  private final Map<String, ScanPlanner> planners = new HashMap<>();

  /** Trino lets this connector write only in a transaction of one statement. */
  private @Nullable PendingInsert insert;

  private boolean closed;

  NativeMetadata(Catalog catalog) {
    this.catalog = catalog;
  }

  synchronized ScanPlanner planner(ConnectorSession session) {
    requireOpen();
    return planners.computeIfAbsent(
        session.getQueryId(), _ -> new ScanPlanner(id -> tableToOpen(session, id)));
  }

  private void requireOpen() {
    if (closed) {
      throw new TrinoException(TRANSACTION_ALREADY_ABORTED, "The transaction has ended");
    }
  }

  /** Returns a table for which this transaction has given out a handle. */
  private Table table(TableId id) {
    return requireNonNull(tables.get(id.name()));
  }

  private Table table(ConnectorTableHandle handle) {
    return table(((NativeTableHandle) handle).table());
  }

  /** The table may have been described for another user, such as the owner of a view. */
  private Table tableToOpen(ConnectorSession session, TableId id) {
    return catalog.asUser(table(id), session.getIdentity());
  }

  @Override
  public List<String> listSchemaNames(ConnectorSession session) {
    return catalog.schemas(session.getIdentity());
  }

  @Override
  public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
    return List.copyOf(catalog.list(schema, session.getIdentity()).keySet());
  }

  @Override
  public Iterator<RelationColumnsMetadata> streamRelationColumns(
      ConnectorSession session,
      Optional<String> schema,
      UnaryOperator<Set<SchemaTableName>> visible) {
    List<RelationColumnsMetadata> relations = new ArrayList<>();
    Map<SchemaTableName, Supplier<TableDefinition>> listed =
        catalog.list(schema, session.getIdentity());
    for (SchemaTableName name : visible.apply(listed.keySet())) {
      try {
        Table table =
            tables.computeIfAbsent(
                name, _ -> catalog.describe(requireNonNull(listed.get(name)).get()));
        relations.add(RelationColumnsMetadata.forTable(name, table.metadata()));
      } catch (TrinoException e) {
        // One broken source must not hide the columns of all the others.
        LOG.warn("Cannot list the columns of {}", name, e);
      }
    }
    return relations.iterator();
  }

  @Override
  public @Nullable ConnectorTableHandle getTableHandle(
      ConnectorSession session,
      SchemaTableName name,
      Optional<ConnectorTableVersion> startVersion,
      Optional<ConnectorTableVersion> endVersion) {
    Table table =
        tables.computeIfAbsent(
            name,
            _ -> catalog.find(name, session.getIdentity()).map(catalog::describe).orElse(null));
    if (table == null) {
      return null;
    }
    if (startVersion.isPresent() || endVersion.isPresent()) {
      throw new TrinoException(NOT_SUPPORTED, "This connector does not support versioned tables");
    }
    return NativeTableHandle.of(table);
  }

  @Override
  public ConnectorTableMetadata getTableMetadata(
      ConnectorSession session, ConnectorTableHandle handle) {
    Table table = table(handle);
    return new ConnectorTableMetadata(table.id().name(), table.metadata());
  }

  @Override
  public Map<String, ColumnHandle> getColumnHandles(
      ConnectorSession session, ConnectorTableHandle handle) {
    return table(handle).handlesByName();
  }

  @Override
  public ColumnMetadata getColumnMetadata(
      ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
    return table(handle).metadata((NativeColumnHandle) column);
  }

  @Override
  public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
    return planner(session).statistics((NativeTableHandle) handle);
  }

  @Override
  public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
      ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
    return Pushdowns.filter((NativeTableHandle) handle, table(handle), constraint);
  }

  @Override
  public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> assignments) {
    return Projections.apply((NativeTableHandle) handle, table(handle), projections, assignments);
  }

  @Override
  public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
      ConnectorSession session, ConnectorTableHandle handle, long limit) {
    return Pushdowns.limit((NativeTableHandle) handle, limit);
  }

  @Override
  public Optional<TopNApplicationResult<ConnectorTableHandle>> applyTopN(
      ConnectorSession session,
      ConnectorTableHandle handle,
      long limit,
      List<SortItem> order,
      Map<String, ColumnHandle> assignments) {
    return Pushdowns.topN(
        (NativeTableHandle) handle, table(handle), limit, order, assignments, planner(session));
  }

  @Override
  public Optional<AggregationApplicationResult<ConnectorTableHandle>> applyAggregation(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<AggregateFunction> functions,
      Map<String, ColumnHandle> assignments,
      List<List<ColumnHandle>> groupingSets) {
    if (!catalog.pushesAggregates()) {
      return Optional.empty();
    }
    return Aggregates.apply(
        (NativeTableHandle) handle,
        table(handle),
        functions,
        assignments,
        groupingSets,
        planner(session));
  }

  @Override
  public Optional<ConnectorTableLayout> getInsertLayout(
      ConnectorSession session, ConnectorTableHandle handle) {
    return Optional.of(
        new ConnectorTableLayout(SingleWriterPartitioning.INSTANCE, List.of(), false));
  }

  @Override
  public synchronized ConnectorInsertTableHandle beginInsert(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<ColumnHandle> columns,
      RetryMode retries) {
    if (retries != RetryMode.NO_RETRIES) {
      throw new TrinoException(NOT_SUPPORTED, "This connector does not support query retries");
    }
    requireOpen();
    insert = PendingInsert.begin(tableToOpen(session, ((NativeTableHandle) handle).table()));
    return insert.handle();
  }

  @Override
  public synchronized Optional<ConnectorTableCredentials> getTableCredentials(
      ConnectorSession session, ConnectorWritableTableHandle handle) {
    return Optional.of(requireNonNull(insert).credentials());
  }

  @Override
  public synchronized Optional<ConnectorOutputMetadata> finishInsert(
      ConnectorSession session,
      ConnectorInsertTableHandle handle,
      List<ConnectorTableHandle> sources,
      Collection<Slice> fragments,
      Collection<ComputedStatistics> statistics) {
    requireNonNull(insert).finish(fragments);
    return Optional.empty();
  }

  @Override
  public synchronized void cleanupQuery(ConnectorSession session) {
    ScanPlanner planner = planners.remove(session.getQueryId());
    if (planner != null) {
      planner.close();
    }
  }

  synchronized void commit() {
    if (insert != null) {
      insert.commit();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    planners.values().forEach(ScanPlanner::close);
    if (insert != null) {
      insert.close();
    }
  }
}
