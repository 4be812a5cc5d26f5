package dev.nativesource.spark.version;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import scala.collection.immutable.Seq;

/** An index that takes Java's lists in place of Scala's {@code Seq}. */
public interface JavaFileIndex extends FileIndex {
  List<PartitionDirectory> list(List<Expression> partitionFilters, List<Expression> dataFilters);

  @Override
  default Seq<PartitionDirectory> listFiles(
      Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
    return Scala.seq(list(Scala.asJava(partitionFilters), Scala.asJava(dataFilters)));
  }
}
