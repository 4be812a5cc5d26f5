package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.WriteStep;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;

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
          SparkPlan finished = new HandOverBatches().apply(SqlTab.measureWrite(plan));
          SqlTab.show(finished);
          return finished;
        }
      };
    }
  }

  private static final class HandOverBatches extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      if (WriteStep.isPossible()
          && plan instanceof DataWritingCommandExec command
          && command.child() instanceof WriteFilesExec write) {
        return NativeWriteFilesExec.replacing(write)
            .map(step -> plan.withNewChildren(Scala.seq(List.of(step))))
            .orElse(plan);
      }
      return plan;
    }
  }
}
