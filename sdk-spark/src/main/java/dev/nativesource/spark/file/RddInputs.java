package dev.nativesource.spark.file;

import dev.nativesource.spark.NativePartition;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.version.DataSources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.spark.Partition;
import org.apache.spark.rdd.HadoopPartition;
import org.apache.spark.rdd.HadoopRDD;
import org.apache.spark.rdd.NewHadoopPartition;
import org.apache.spark.rdd.NewHadoopRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDD;
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition;

/** What the lineages of some RDDs read. A lineage ends at a checkpoint that has been written. */
final class RddInputs {
  private final Set<Integer> seen = new HashSet<>();
  private final Set<Path> files = new HashSet<>();
  private final Set<SourceCall> sources = new HashSet<>();

  /** These list their files when they are first asked for their partitions. */
  private final List<RDD<?>> hadoopInputs = new ArrayList<>();

  private boolean hasNativeFormat;

  void add(RDD<?> last) {
    Deque<RDD<?>> pending = new ArrayDeque<>(List.of(last));
    while (!pending.isEmpty()) {
      RDD<?> rdd = pending.pop();
      if (!seen.add(rdd.id())) {
        continue;
      }
      if (rdd.dependencies().nonEmpty()) {
        rdd.dependencies().foreach(parent -> pending.add(parent.rdd()));
      } else if (rdd instanceof FileScanRDD || rdd instanceof DataSourceRDD) {
        Stream.of(rdd.partitions()).forEach(this::addPartition);
      } else if (rdd instanceof HadoopRDD || rdd instanceof NewHadoopRDD) {
        hadoopInputs.add(rdd);
      }
    }
  }

  private void addPartition(Object partition) {
    if (partition instanceof DataSourceRDDPartition wrapper) {
      DataSources.inputs(wrapper).forEach(this::addPartition);
    } else if (partition instanceof NativePartition ours) {
      Stream.ofNullable(ours.call()).forEach(sources::add);
    } else if (partition instanceof FilePartition ranges) {
      for (PartitionedFile range : ranges.files()) {
        files.add(range.toPath());
        hasNativeFormat |= FileVersion.isOfNativeScan(range);
      }
    } else if (partition instanceof HadoopPartition hadoop) {
      addPartition(hadoop.inputSplit().value());
    } else if (partition instanceof NewHadoopPartition hadoop) {
      addPartition(hadoop.serializableHadoopSplit().value());
    } else if (partition instanceof org.apache.hadoop.mapred.FileSplit split) {
      files.add(split.getPath());
    } else if (partition instanceof FileSplit split) {
      files.add(split.getPath());
    } else if (partition instanceof CombineFileSplit split) {
      files.addAll(List.of(split.getPaths()));
    }
  }

  boolean hasNativeFormat() {
    return hasNativeFormat;
  }

  /** Returns the native tables, which list their files themselves. */
  Set<SourceCall> sources() {
    return sources;
  }

  Set<Path> files() {
    for (RDD<?> rdd : hadoopInputs) {
      for (Partition partition : rdd.partitions()) {
        addPartition(partition);
      }
    }
    return files;
  }
}
