package dev.nativesource.spark;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import scala.PartialFunction;

/**
 * Keeps cached frames in step with the files of native tables.
 *
 * <p>Spark refreshes by path only what it takes for a table of files, but it also turns an insert
 * into such a table over to its own file writer. So a native table is a {@link LocatedTable} in the
 * normalized plans that are the cache's keys, and never in an analyzed one.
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
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getClassName().equals(CacheManager.class.getName())
                            && frame.getMethodName().startsWith("recache")));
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
      return plan.transformUpWithSubqueries(
          replacingTables(
              leaf ->
                  leaf.table() instanceof NativeTable table
                      ? new LocatedTable(table, leaf.options())
                      : leaf.table()));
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
      return plan.resolveOperatorsUp(
          replacingTables(
              leaf ->
                  leaf.catalog().isDefined() && leaf.table() instanceof LocatedTable located
                      ? located.table()
                      : leaf.table()));
    }
  }

  private static PartialFunction<LogicalPlan, LogicalPlan> replacingTables(
      Function<DataSourceV2Relation, Table> tables) {
    return Scala.total(
        node ->
            node instanceof DataSourceV2Relation leaf
                ? CaseClasses.copy(leaf, Map.of("table", tables.apply(leaf)))
                : node);
  }
}
