package dev.nativesource.spark;

import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Plans;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AddColumns;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.DropColumns;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameColumn;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceColumns;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.SetTableLocation;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * Refuses, at analysis, a definition of a native table that would change what its stored rows mean.
 * Spark's catalog accepts any, and the source never hears of it.
 */
final class DefinitionCheck implements Function1<LogicalPlan, BoxedUnit> {
  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    if (plan instanceof AlterTableCommand alter
        && alter.table() instanceof ResolvedTable resolved
        && !(resolved.catalog() instanceof SourceCatalog)
        && resolved.table() instanceof NativeTable table) {
      check(table, alter);
    } else if (plan instanceof CreateTable create) {
      check(create, create.tableSpec());
    } else if (plan instanceof ReplaceTable replace) {
      check(replace, replace.tableSpec());
    }
    return BoxedUnit.UNIT;
  }

  /** Asking a command for its changes would fail on a default that is not yet a literal. */
  private static void check(NativeTable table, AlterTableCommand alter) {
    if (Plans.clusters(alter)) {
      throw Errors.undeclared(table.name(), "partitioning, bucketing or clustering");
    }
    // A new default is only for later inserts, and Spark itself refuses a new NOT NULL.
    if (alter instanceof AddColumns
        || alter instanceof DropColumns
        || alter instanceof RenameColumn
        || alter instanceof ReplaceColumns
        || Plans.retypesOrMovesColumn(alter)) {
      throw NativeSparkException.raise(
          ("A column of a table of %s cannot be added, dropped, renamed, moved or given another type,"
                  + " because the stored rows would not change with it. Write a new table with"
                  + " CREATE TABLE AS SELECT")
              .formatted(table.name()));
    }
    if (alter instanceof SetTableLocation) {
      refuseDefaults(table.schema());
    }
  }

  private static void check(V2CreateTablePlan create, TableSpecBase definition) {
    if (TableRules.ifNative(create.name(), definition).isPresent()
        && definition.location().isDefined()) {
      refuseDefaults(create.tableSchema());
    }
  }

  /** Spark's readers give a column's first default for a file that lacks it, and a library null. */
  private static void refuseDefaults(StructType schema) {
    for (StructField field : schema.fields()) {
      if (SparkTypes.needsDefault(field)) {
        throw NativeSparkException.raise(
            ("A native source cannot fill in the DEFAULT of column %s for rows that a LOCATION"
                    + " already holds. Create the table without it, and then use ALTER COLUMN with SET"
                    + " DEFAULT")
                .formatted(field.name()));
      }
    }
  }
}
