package dev.nativesource.spark.version;

import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.collection.immutable.Seq;

/** A table of files that has its schema without them. */
public abstract class UnlistedFileTable extends FileTable {
  protected UnlistedFileTable(SparkSession session, CaseInsensitiveStringMap options) {
    super(session, options, Scala.seq(List.of()), Option.empty());
  }

  @Override
  @SuppressWarnings("deprecation") // Spark derives the columns from this.
  public final Option<StructType> inferSchema(Seq<FileStatus> files) {
    return Option.apply(schema());
  }
}
