package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Plans;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** The rules for native file formats. They leave alone any query that has nothing native in it. */
public final class FileRules {
  private FileRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    Plans.injectEarliest(extensions, NamedPathCheck::rule);
    extensions.injectResolutionRule(RetypeDirectories::inRelations);
    extensions.injectPostHocResolutionRule(RetypeDirectories::inNewTables);
    extensions.injectCheckRule(OverwriteCheck::new);
    extensions.injectPreCBORule(session -> new NestedPruning());
    extensions.injectColumnar(session -> new PhysicalRules());
  }

  public static boolean areIn(SparkSession session) {
    return session.sessionState().columnarRules().exists(PhysicalRules.class::isInstance);
  }

  private static final class PhysicalRules extends ColumnarRule {
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return new CheckedIndex.Install();
    }

    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return new Rule<>() {
        @Override
        public SparkPlan apply(SparkPlan plan) {
          SparkPlan finished = new WriteSteps().apply(SqlTab.measureWrite(plan));
          SqlTab.show(finished);
          return finished;
        }
      };
    }
  }
}
