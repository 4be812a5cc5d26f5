package dev.nativesource.spark.file;

import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.WriteStep;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;

/** Gives a write that a library encodes the faster of the steps that lead to its files. */
final class WriteSteps extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (plan instanceof DataWritingCommandExec command
        && command.cmd() instanceof InsertIntoHadoopFsRelationCommand insert
        && isNative(insert.fileFormat())
        && command.child() instanceof WriteFilesExec write) {
      var sorted =
          (WriteFilesExec)
              GroupingSortExec.below(write).map(it -> withChild(write, it)).orElse(write);
      boolean standsIn = insert.fileFormat() instanceof NativeWriter;
      return withChild(
          plan,
          WriteStep.isPossible()
              ? NativeWriteFilesExec.replacing(sorted, standsIn).orElse(sorted)
              : sorted);
    }
    return plan;
  }

  private static boolean isNative(FileFormat format) {
    return format instanceof NativeFileFormat
        || (format instanceof NativeWriter standIn && standIn.writesNatively());
  }

  private static SparkPlan withChild(SparkPlan node, SparkPlan child) {
    return node.withNewChildren(Scala.seq(List.of(child)));
  }
}
