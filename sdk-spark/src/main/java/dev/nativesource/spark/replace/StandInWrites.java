package dev.nativesource.spark.replace;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.Members;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Streams;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Puts stand-ins into writes. Every batch write to files ends in one command of Spark's. */
final class StandInWrites {
  private StandInWrites() {}

  static void inject(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(Inserts::new);
    extensions.injectPostHocResolutionRule(Sinks::new);
  }

  private static final class Inserts extends SparkStrategy {
    private final SparkSession session;

    Inserts(SparkSession session) {
      this.session = session;
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      Optional<SparkPlan> replaced =
          plan instanceof InsertIntoHadoopFsRelationCommand insert
              ? StandIn.of(session, insert.fileFormat()).flatMap(it -> replace(insert, it))
              : Optional.empty();
      return Scala.seq(replaced.stream().toList());
    }

    private Optional<SparkPlan> replace(InsertIntoHadoopFsRelationCommand insert, StandIn standIn) {
      var partitions =
          Scala.asJava(insert.partitionColumns()).stream().map(Attribute::exprId).toList();
      List<Attribute> columns =
          Scala.asJava(insert.outputColumns()).stream()
              .filter(column -> !partitions.contains(column.exprId()))
              .toList();
      StructType schema = DataTypeUtils.fromAttributes(Scala.seq(columns));
      if (!isPlainlyValid(insert.fileFormat(), schema)) {
        return Optional.empty();
      }
      StandInWriter format =
          new StandInWriter(insert.fileFormat(), standIn)
              .planned(session, insert.options(), schema);
      var command = CaseClasses.copy(insert, Map.of("fileFormat", format));
      // Listeners look at the command of the logical plan.
      Members.set(command, "metrics", insert.metrics());
      return Optional.of(new DataWritingCommandExec(command, planLater(insert.query())));
    }
  }

  /** Spark's errors about a schema name the format, and only some formats take repeated names. */
  private static boolean isPlainlyValid(FileFormat format, StructType schema) {
    long names =
        Stream.of(schema.fieldNames())
            .map(name -> name.toLowerCase(Locale.ROOT))
            .distinct()
            .count();
    return names == schema.size()
        && Stream.of(schema.fields()).allMatch(field -> format.supportDataType(field.dataType()));
  }

  /** A stream's sink writes without a command, and is in a plan only while the query starts. */
  private static final class Sinks extends Rule<LogicalPlan> {
    private final SparkSession session;

    Sinks(SparkSession session) {
      this.session = session;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!(plan instanceof WriteToStream stream)) {
        return plan;
      }
      return Streams.format(stream.sink())
          .filter(format -> isPlainlyValid(format, stream.inputQuery().schema()))
          .flatMap(format -> StandIn.of(session, format).map(it -> new StandInWriter(format, it)))
          .map(format -> Streams.withFormat(stream.sink(), format))
          .map(sink -> CaseClasses.copy(plan, Map.of("sink", sink)))
          .orElse(plan);
    }
  }
}
