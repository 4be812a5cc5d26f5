package dev.nativesource.spark;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Scala;
import java.util.Optional;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Map;

/** The rules for Data Source V2. They leave alone any query that has no native table in it. */
final class TableRules {
  private TableRules() {}

  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(session -> new StoreWriteOptions());
    extensions.injectPostHocResolutionRule(session -> new CachedFrames.HideLocations());
    extensions.injectCheckRule(session -> new DefinitionCheck());
    extensions.injectPreCBORule(session -> new DistinctConstants());
    extensions.injectPlanNormalizationRule(session -> new CachedFrames.ShowLocations());
  }

  /**
   * Returns the definition of a new table, if that will be a {@link NativeTable}. Fails if the
   * catalog could not load it.
   */
  static Optional<TableSpec> ifNative(LogicalPlan name, TableSpecBase definition) {
    // Another catalog has its own meaning for USING.
    if (!(name instanceof ResolvedIdentifier resolved
        && (resolved.catalog() instanceof V2SessionCatalog
            || resolved.catalog() instanceof NativeCatalog)
        && definition instanceof TableSpec spec)) {
      return Optional.empty();
    }
    SQLConf conf = SQLConf.get();
    String format = Scala.asJava(spec.provider()).orElse(conf.defaultDataSourceName());
    if (!Provider.class.isAssignableFrom(DataSource.lookupDataSource(format, conf))) {
      return Optional.empty();
    }
    if (!SparkVersion.isAtLeast(4, 0) && !(resolved.catalog() instanceof NativeCatalog)) {
      throw NativeCatalog.isNeeded(format);
    }
    return Optional.of(spec);
  }

  /**
   * Keeps the options of {@code saveAsTable} in the new table, as Spark does for its own formats.
   * Without them, a source could read other rows than it wrote.
   */
  private static final class StoreWriteOptions extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (plan instanceof CreateTableAsSelect create) {
        return ifNative(create.name(), create.tableSpec())
            .<LogicalPlan>map(
                spec ->
                    create.copy(
                        create.name(),
                        create.partitioning(),
                        create.query(),
                        with(spec, create.writeOptions()),
                        create.writeOptions(),
                        create.ignoreIfExists(),
                        create.isAnalyzed()))
            .orElse(plan);
      }
      if (plan instanceof ReplaceTableAsSelect replace) {
        return ifNative(replace.name(), replace.tableSpec())
            .<LogicalPlan>map(
                spec ->
                    replace.copy(
                        replace.name(),
                        replace.partitioning(),
                        replace.query(),
                        with(spec, replace.writeOptions()),
                        replace.writeOptions(),
                        replace.orCreate(),
                        replace.isAnalyzed()))
            .orElse(plan);
      }
      return plan;
    }

    private static TableSpec with(TableSpec spec, Map<String, String> writeOptions) {
      Options all =
          Options.of(Scala.asJava(spec.options()))
              .with(Options.of(Scala.asJava(writeOptions)).without(Provider.PATH));
      return CaseClasses.copy(spec, java.util.Map.of("options", Scala.map(all.asMap())));
    }
  }
}
