package dev.nativesource.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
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
    var session = (SparkSession) sink.session();
    CacheManager cache = session.sharedState().cacheManager();
    if (cache.isEmpty()) {
      return;
    }
    Configuration hadoop = session.sessionState().newHadoopConf();
    for (Path place : places(sink, hadoop)) {
      cache.recacheByPath(session, place, new AnyScheme(hadoop));
    }
  }

  /** Returns nothing for options that make no sense as paths, since a source may mean anything. */
  static List<Path> places(SourceCall source, Configuration hadoop) {
    try {
      return Locations.of(source, hadoop);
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
      return replaceTables(
          plan,
          leaf ->
              leaf.table() instanceof NativeTable table
                  ? new LocatedTable(table, leaf.options())
                  : leaf.table());
    }
  }

  /** The analyzer takes the relation of a cached catalog table from the cache's key. */
  static final class HideLocations extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
          () ->
              replaceTables(
                  plan,
                  leaf ->
                      leaf.catalog().isDefined() && leaf.table() instanceof LocatedTable located
                          ? located.table()
                          : leaf.table()));
    }
  }

  private static LogicalPlan replaceTables(
      LogicalPlan plan, Function<DataSourceV2Relation, Table> tables) {
    return plan.transformUpWithSubqueries(
        PartialFunction.fromFunction(
            node ->
                node instanceof DataSourceV2Relation leaf
                    ? leaf.copy(
                        tables.apply(leaf),
                        leaf.output(),
                        leaf.catalog(),
                        leaf.identifier(),
                        leaf.options(),
                        leaf.timeTravelSpec())
                    : node));
  }
}
