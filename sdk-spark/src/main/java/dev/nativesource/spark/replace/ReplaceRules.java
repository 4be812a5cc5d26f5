package dev.nativesource.spark.replace;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** The rules that put libraries in the place of Spark's formats, in a session that asks for it. */
public final class ReplaceRules {
  private ReplaceRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    StandInWrites.inject(extensions);
    // An adaptive plan gets the columnar rules only as it runs, which is too late for EXPLAIN.
    extensions.injectQueryStagePrepRule(StandInScans::new);
    extensions.injectColumnar(
        session ->
            new ColumnarRule() {
              @Override
              public Rule<SparkPlan> preColumnarTransitions() {
                return new StandInScans(session);
              }
            });
  }
}
