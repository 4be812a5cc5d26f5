package dev.nativesource.trino;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;
import static io.trino.spi.StandardErrorCode.TRANSACTION_ALREADY_ABORTED;
import static java.util.Objects.requireNonNull;

import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import dev.nativesource.trino.catalog.Table;
import dev.nativesource.trino.read.NativeTableHandle;
import dev.nativesource.trino.read.Pushdowns;
import dev.nativesource.trino.read.ScanPlanner;
import dev.nativesource.trino.write.PendingInsert;
import dev.nativesource.trino.write.SingleWriterPartitioning;
import io.airlift.slice.Slice;
import io.trino.spi.TrinoException;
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
  private static final String SCHEMA = "default";

  private final Catalog catalog;
  private final Map<String, Table> tables = new ConcurrentHashMap<>();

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
        session.getQueryId(), _ -> new ScanPlanner(name -> tableToOpen(session, name)));
  }

  private void requireOpen() {
    if (closed) {
      throw new TrinoException(TRANSACTION_ALREADY_ABORTED, "The transaction has ended");
    }
  }

  private Table table(ConnectorSession session, String name) {
    return tables.computeIfAbsent(name, _ -> catalog.describe(name, session.getIdentity()));
  }

  /** The table may have been described for another user, such as the owner of a view. */
  private Table tableToOpen(ConnectorSession session, String name) {
    return table(session, name).with(catalog.definition(name, session.getIdentity()));
  }

  private Table table(ConnectorSession session, ConnectorTableHandle handle) {
    return table(session, ((NativeTableHandle) handle).name());
  }

  @Override
  public List<String> listSchemaNames(ConnectorSession session) {
    return List.of(SCHEMA);
  }

  @Override
  public List<SchemaTableName> listTables(ConnectorSession session, Optional<String> schema) {
    return schema.orElse(SCHEMA).equals(SCHEMA)
        ? catalog.names().stream().map(name -> new SchemaTableName(SCHEMA, name)).toList()
        : List.of();
  }

  @Override
  public Iterator<RelationColumnsMetadata> streamRelationColumns(
      ConnectorSession session,
      Optional<String> schema,
      UnaryOperator<Set<SchemaTableName>> visible) {
    List<RelationColumnsMetadata> relations = new ArrayList<>();
    for (SchemaTableName name : visible.apply(Set.copyOf(listTables(session, schema)))) {
      try {
        relations.add(
            RelationColumnsMetadata.forTable(name, table(session, name.getTableName()).metadata()));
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
    if (!name.getSchemaName().equals(SCHEMA) || !catalog.names().contains(name.getTableName())) {
      return null;
    }
    if (startVersion.isPresent() || endVersion.isPresent()) {
      throw new TrinoException(NOT_SUPPORTED, "This connector does not support versioned tables");
    }
    return NativeTableHandle.of(table(session, name.getTableName()));
  }

  @Override
  public ConnectorTableMetadata getTableMetadata(
      ConnectorSession session, ConnectorTableHandle handle) {
    Table table = table(session, handle);
    return new ConnectorTableMetadata(new SchemaTableName(SCHEMA, table.name()), table.metadata());
  }

  @Override
  public Map<String, ColumnHandle> getColumnHandles(
      ConnectorSession session, ConnectorTableHandle handle) {
    return table(session, handle).handlesByName();
  }

  @Override
  public ColumnMetadata getColumnMetadata(
      ConnectorSession session, ConnectorTableHandle handle, ColumnHandle column) {
    return table(session, handle).column((NativeColumnHandle) column).metadata();
  }

  @Override
  public TableStatistics getTableStatistics(ConnectorSession session, ConnectorTableHandle handle) {
    return planner(session).statistics((NativeTableHandle) handle);
  }

  @Override
  public Optional<ConstraintApplicationResult<ConnectorTableHandle>> applyFilter(
      ConnectorSession session, ConnectorTableHandle handle, Constraint constraint) {
    return Pushdowns.filter((NativeTableHandle) handle, table(session, handle), constraint);
  }

  @Override
  public Optional<ProjectionApplicationResult<ConnectorTableHandle>> applyProjection(
      ConnectorSession session,
      ConnectorTableHandle handle,
      List<ConnectorExpression> projections,
      Map<String, ColumnHandle> assignments) {
    return Pushdowns.projection((NativeTableHandle) handle, projections, assignments);
  }

  @Override
  public Optional<LimitApplicationResult<ConnectorTableHandle>> applyLimit(
      ConnectorSession session, ConnectorTableHandle handle, long limit) {
    return Pushdowns.limit((NativeTableHandle) handle, limit);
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
    insert = PendingInsert.begin(tableToOpen(session, ((NativeTableHandle) handle).name()));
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
