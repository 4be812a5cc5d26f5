package dev.nativesource.benchmarks.trino;

import static java.util.Objects.requireNonNull;

import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.trino.NativePlugin;
import io.trino.spi.Page;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.connector.ConnectorTableHandle;
import io.trino.spi.connector.ConnectorTransactionHandle;
import io.trino.spi.connector.Constraint;
import io.trino.spi.connector.DynamicFilter;
import io.trino.spi.connector.DynamicFilterSnapshot;
import io.trino.spi.connector.MemoryContext;
import io.trino.spi.connector.SchemaTableName;
import io.trino.spi.connector.SourcePage;
import io.trino.spi.transaction.IsolationLevel;
import io.trino.spi.type.TypeManager;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.ToLongFunction;

/** Reads all of lineitem with the calls that Trino makes, and no engine around them. */
final class PageScan {
  private static final ConnectorSession SESSION =
      stub(ConnectorSession.class, Map.of("getQueryId", "query"));

  private final Connector connector =
      new NativePlugin()
          .getConnectorFactories()
          .iterator()
          .next()
          .create(
              "tpch",
              Map.of(
                  "library-directories", Workspace.RUST.toString(),
                  "table.lineitem.source", "native_parquet",
                  "table.lineitem.option.path", Workspace.LINEITEM.toString()),
              new ConnectorContext() {
                @Override
                public TypeManager getTypeManager() {
                  return stub(TypeManager.class, Map.of());
                }
              });

  /** Returns an object that has only the methods named in {@code answers}. */
  private static <T> T stub(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, _) -> {
              Object answer = answers.get(method.getName());
              if (answer == null) {
                throw new UnsupportedOperationException(method.toString());
              }
              return answer;
            }));
  }

  /** Returns the sum of a function over all pages, each with all its blocks loaded. */
  long sum(ExecutorService threads, ToLongFunction<Page> function) throws Exception {
    ConnectorTransactionHandle transaction =
        connector.beginTransaction(IsolationLevel.READ_COMMITTED, true, true);
    ConnectorMetadata metadata = connector.getMetadata(SESSION, transaction);
    ConnectorTableHandle table =
        requireNonNull(
            metadata.getTableHandle(
                SESSION,
                new SchemaTableName("default", "lineitem"),
                Optional.empty(),
                Optional.empty()));
    List<ColumnHandle> columns = List.copyOf(metadata.getColumnHandles(SESSION, table).values());
    try (ConnectorSplitSource splits =
        connector
            .getSplitManager()
            .getSplits(transaction, SESSION, table, Set.of(), Constraint.alwaysTrue())) {
      List<Callable<Long>> tasks =
          splits.getNextBatch(Integer.MAX_VALUE, DynamicFilterSnapshot.EMPTY).get().stream()
              .<Callable<Long>>map(
                  split -> () -> drain(open(transaction, table, split, columns), function))
              .toList();
      long sum = 0;
      for (Future<Long> part : threads.invokeAll(tasks)) {
        sum += part.get();
      }
      return sum;
    } finally {
      connector.commit(transaction);
    }
  }

  private ConnectorPageSource open(
      ConnectorTransactionHandle transaction,
      ConnectorTableHandle table,
      ConnectorSplit split,
      List<ColumnHandle> columns) {
    return connector
        .getPageSourceProvider()
        .createPageSource(
            transaction,
            SESSION,
            split,
            table,
            Optional.empty(),
            columns,
            DynamicFilter.EMPTY,
            MemoryContext.NO_LIMIT);
  }

  private static long drain(ConnectorPageSource pages, ToLongFunction<Page> function)
      throws IOException {
    try (pages) {
      long sum = 0;
      while (!pages.isFinished()) {
        SourcePage page = pages.getNextSourcePage();
        if (page != null) {
          sum += function.applyAsLong(page.getPage());
        }
      }
      return sum;
    }
  }
}
