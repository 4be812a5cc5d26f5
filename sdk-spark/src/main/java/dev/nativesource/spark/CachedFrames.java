package dev.nativesource.spark;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper;
import org.apache.spark.sql.catalyst.plans.logical.CacheTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.datasources.v2.CacheTableAsSelectExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;

/**
 * Keeps cached frames in step with the files of native tables.
 *
 * <p>Spark refreshes by path only what it takes for a table of files, but it also turns an insert
 * into such a table over to its own file writer. So a native table is a {@link LocatedTable} in the
 * normalized plans that are the cache's keys, and never in an analyzed one.
 *
 * <p>Spark 3.5 normalizes only some of the plans that it gives the cache. So there the two tables
 * are equal, and the rules normalize what CACHE TABLE is about to store.
 */
final class CachedFrames {
  private CachedFrames() {}

  /** Has Spark read again each cached frame, of any format, at or below a sink's path. */
  static void refresh(SourceCall sink) {
    SparkSession session = sink.session();
    if (session.sharedState().cacheManager().isEmpty()) {
      return;
    }
    Configuration hadoop = session.sessionState().newHadoopConf();
    for (Path place : places(sink)) {
      Sessions.recacheByPath(session, place, new AnyScheme(hadoop));
    }
  }

  /**
   * Returns whether this thread is planning cached frames again. That is the last step of a write,
   * which must not fail because some frame's files are gone. Only the stack tells, since Spark
   * loads the frames' tables from the catalog as it does for any query.
   */
  static boolean areBeingPlannedAgain() {
    return isCalledBy(CacheManager.class, "recache");
  }

  private static boolean isCalledBy(Class<?> type, String methodPrefix) {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getClassName().equals(type.getName())
                            && frame.getMethodName().startsWith(methodPrefix)));
  }

  /** Returns nothing for options that make no sense as paths, since a source may mean anything. */
  static List<Path> places(SourceCall source) {
    try {
      return Locations.of(source);
    } catch (IOException notPaths) {
      return List.of();
    }
  }

  /** Spark asks it only to qualify paths, and Hadoop may lack the file system of a library's. */
  private static final class AnyScheme extends FilterFileSystem {
    AnyScheme(Configuration hadoop) {
      super(local(hadoop));
    }

    private static FileSystem local(Configuration hadoop) {
      try {
        return FileSystem.getLocal(hadoop);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public Path makeQualified(Path path) {
      return path;
    }
  }

  static final class ShowLocations extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!Plans.normalizeForCache() && plan instanceof CacheTable cache) {
        return CaseClasses.copy(cache, Map.of("table", apply(cache.table())));
      }
      return replaceTables(
          plan,
          LogicalPlan::transformUpWithSubqueries,
          leaf ->
              leaf.table() instanceof NativeTable table
                  ? new LocatedTable(table, leaf.options())
                  : null);
    }
  }

  /**
   * The analyzer takes the relation of a cached catalog table from the cache's key. This passes
   * over what has been analyzed, as each subquery has by now, so a long chain of frames costs no
   * more.
   */
  static final class HideLocations extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!Plans.normalizeForCache()
          && plan instanceof SubqueryAlias
          && isCalledBy(CacheTableAsSelectExec.class, "planToCache")) {
        return AnalysisHelper.allowInvokingTransformsInAnalyzer(
            () -> new ShowLocations().apply(plan));
      }
      return replaceTables(
          plan,
          LogicalPlan::resolveOperatorsUp,
          leaf ->
              leaf.catalog().isDefined() && leaf.table() instanceof LocatedTable located
                  ? located.table()
                  : null);
    }
  }

  /** Takes two steps, because Spark keeps a node whose replacement is equal to it. */
  private static LogicalPlan replaceTables(
      LogicalPlan plan,
      BiFunction<LogicalPlan, PartialFunction<LogicalPlan, LogicalPlan>, LogicalPlan> traversal,
      Function<DataSourceV2Relation, @Nullable Table> tables) {
    List<Table> found = new ArrayList<>();
    LogicalPlan marked =
        traversal.apply(
            plan,
            Scala.total(
                node -> {
                  Table table =
                      node instanceof DataSourceV2Relation leaf ? tables.apply(leaf) : null;
                  if (table == null) {
                    return node;
                  }
                  found.add(table);
                  return CaseClasses.copy(node, Map.of("table", new Pending(table)));
                }));
    return found.isEmpty()
        ? plan
        : traversal.apply(
            marked,
            Scala.total(
                node ->
                    node instanceof DataSourceV2Relation leaf
                            && leaf.table() instanceof Pending pending
                        ? CaseClasses.copy(node, Map.of("table", pending.table()))
                        : node));
  }

  private record Pending(Table table) implements Table {
    @Override
    public String name() {
      return table.name();
    }

    @Override
    @SuppressWarnings("deprecation") // Spark derives the columns from this.
    public StructType schema() {
      return table.schema();
    }

    @Override
    public Set<TableCapability> capabilities() {
      return table.capabilities();
    }
  }
}
