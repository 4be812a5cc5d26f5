package dev.nativesource.benchmarks.spark.parquet;

import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Apache DataFusion Comet, set up as its guides say. It is off unless a session turns it on. */
final class Comet {
  private static final String ENABLED = "spark.comet.enabled";

  /** Those that are on by default. The switch for all of them would turn off the scan too. */
  private static final List<String> OPERATORS =
      List.of(
          ("aggregate broadcastExchange broadcastHashJoin broadcastNestedLoopJoin coalesce"
                  + " collectLimit emptyRelation existenceJoin expand explode filter globalLimit"
                  + " hashJoin localLimit project sample sort sortMergeJoin takeOrderedAndProject"
                  + " union window windowGroupLimit")
              .split(" ", -1));

  private Comet() {}

  static SparkSession.Builder install(SparkSession.Builder builder) {
    return builder
        .config("spark.plugins", "org.apache.spark.CometPlugin")
        .config(
            "spark.shuffle.manager",
            "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
        .config("spark.memory.offHeap.enabled", true)
        .config("spark.memory.offHeap.size", "4g")
        .config("spark.comet.nativeLoadRequired", true)
        // Off by default, but it makes a selective scan faster.
        .config("spark.comet.parquet.rowFilterPushdown.enabled", true)
        .config(ENABLED, false);
  }

  static SparkSession full(SparkSession shared) {
    SparkSession session = shared.newSession();
    session.conf().set(ENABLED, true);
    return session;
  }

  static SparkSession scanOnly(SparkSession shared) {
    SparkSession session = full(shared);
    session.conf().set("spark.comet.shuffle.enabled", false);
    OPERATORS.forEach(name -> session.conf().set("spark.comet.exec." + name + ".enabled", false));
    return session;
  }
}
