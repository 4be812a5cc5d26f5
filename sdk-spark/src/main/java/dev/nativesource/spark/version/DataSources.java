package dev.nativesource.spark.version;

import dev.nativesource.spark.SparkVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Calls into Spark's file sources whose arguments differ between releases. */
public final class DataSources {
  private DataSources() {}

  /** Fails unless a format takes the type of each column. */
  public static void verifySchema(FileFormat format, StructType schema, boolean readOnly) {
    if (SparkVersion.isAtLeast(4, 1)) {
      Members.call(DataSourceUtils.class, "verifySchema", format, schema, readOnly);
    } else {
      Members.call(DataSourceUtils.class, "verifySchema", format, schema);
    }
  }

  /** Spark 3.5.0 always tells names apart by their case. */
  public static StructType merge(StructType left, StructType right, boolean caseSensitive) {
    return (StructType)
        (Members.has(StructType.class, "merge", 2)
            ? Members.call(left, "merge", right, caseSensitive)
            : Members.call(left, "merge", right));
  }

  /** Returns the source of the files that a new table's location already holds. */
  public static DataSource at(String location, CatalogTable table, SparkSession session) {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                session,
                table.provider().get(),
                Scala.seq(List.of(location)),
                Option.apply(table.schema().isEmpty() ? null : table.schema()),
                table.partitionColumnNames(),
                Option.empty(),
                table.storage().properties(),
                Option.empty()));
    if (SparkVersion.isAtLeast(4, 2)) {
      arguments.add(Option.empty());
    }
    return (DataSource) Members.create(DataSource.class, arguments.toArray());
  }

  /** Lists a source's files for reading, with nullable columns. Its paths need not exist. */
  public static HadoopFsRelation list(DataSource source) {
    int flags = SparkVersion.isAtLeast(4, 2) ? 3 : SparkVersion.isAtLeast(4, 1) ? 2 : 1;
    Object[] checkFilesExistReadOnlyForceNullable = {false, true, true};
    return (HadoopFsRelation)
        Members.call(
            source, "resolveRelation", Arrays.copyOf(checkFilesExistReadOnlyForceNullable, flags));
  }

  /** Returns the partitions of a Data Source V2 that one task reads. */
  public static List<?> inputs(DataSourceRDDPartition task) {
    return SparkVersion.isAtLeast(4, 2)
        ? Scala.asJava((Option<?>) Members.call(task, "inputPartition")).stream().toList()
        : Scala.asJava((scala.collection.Seq<?>) Members.call(task, "inputPartitions"));
  }

  /** What {@code saveAsTable} is about to do. */
  public record Save(CatalogTable table, SaveMode mode, LogicalPlan query) {}

  /** Before 4.1, Spark has no command for this, and drops the old table before any rule runs. */
  public static Optional<Save> save(LogicalPlan node) {
    return node.getClass()
            .getName()
            .equals("org.apache.spark.sql.execution.command.SaveAsV1TableCommand")
        ? Optional.of(
            new Save(
                (CatalogTable) Members.call(node, "tableDesc"),
                (SaveMode) Members.call(node, "mode"),
                (LogicalPlan) Members.call(node, "query")))
        : Optional.empty();
  }
}
