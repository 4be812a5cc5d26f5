package dev.nativesource.spark.version;

import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/** A file format that takes Java's lists in place of Scala's {@code Seq}. */
public abstract class JavaFileFormat implements FileFormat {
  protected abstract Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, List<FileStatus> files);

  protected abstract Function1<PartitionedFile, Iterator<InternalRow>> reader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      List<Filter> filters,
      Map<String, String> options,
      Configuration hadoop);

  /** Spark 3.5 asks a format nothing before a write deletes files, so nothing calls this. */
  protected void beforeWrite() {}

  @Override
  public final Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, Seq<FileStatus> files) {
    return inferSchema(session, options, Scala.asJava(files));
  }

  @Override
  public final Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return reader(
        session,
        dataSchema,
        partitionSchema,
        requiredSchema,
        Scala.asJava(filters),
        options,
        hadoop);
  }
}
