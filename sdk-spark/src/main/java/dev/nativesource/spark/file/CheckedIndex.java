package dev.nativesource.spark.file;

import dev.nativesource.spark.version.CaseClasses;
import dev.nativesource.spark.version.JavaFileIndex;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.Streams;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * The files of a native format's scan. It refuses those in {@link TableLogs tables with a log}, and
 * pins each {@link FileVersion}. Both cost nothing for the partitions that the scan leaves out.
 */
record CheckedIndex(HadoopFsRelation relation, boolean streaming) implements JavaFileIndex {
  /**
   * Gives each such scan this index, and a format with its metrics. The optimizer needs Spark's own
   * index, so this comes later.
   */
  static final class Install extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      return plan.transformUp(Scala.total(Install::checked));
    }

    private static SparkPlan checked(SparkPlan node) {
      if (!(node instanceof FileSourceScanExec scan
          && scan.relation().fileFormat() instanceof NativeFileFormat format
          && !(scan.relation().location() instanceof CheckedIndex))) {
        return node;
      }
      HadoopFsRelation files = scan.relation();
      // A stream plans and reads in different sessions.
      NestedFilters.allow(format.shortName(), SQLConf.get());
      NestedFilters.allow(format.shortName(), files.sparkSession().sessionState().conf());
      return CaseClasses.copy(
          scan,
          Map.of(
              "relation",
              files.copy(
                  new CheckedIndex(files, Plans.isOfStream(scan)),
                  files.partitionSchema(),
                  files.dataSchema(),
                  files.bucketSpec(),
                  format.forScan(files.sparkSession(), files.options()),
                  files.options(),
                  files.sparkSession())));
    }
  }

  static HadoopFsRelation withIndex(
      HadoopFsRelation files, FileIndex index, StructType partitionSchema) {
    return files.copy(
        index,
        partitionSchema,
        files.dataSchema(),
        files.bucketSpec(),
        files.fileFormat(),
        files.options(),
        files.sparkSession());
  }

  @Override
  public List<PartitionDirectory> list(
      List<Expression> partitionFilters, List<Expression> dataFilters) {
    List<PartitionDirectory> selected =
        Scala.asJava(
            relation.location().listFiles(Scala.seq(partitionFilters), Scala.seq(dataFilters)));
    var logs = new TableLogs(relation.sparkSession(), relation.options());
    boolean logged = Streams.isLogIndex(relation.location());
    if (relation.location() instanceof InMemoryFileIndex listing) {
      logs.vouchFor(listing);
    }
    if (logged) {
      logs.allowStreamOutput();
    } else if (streaming && relation.options().contains("basePath")) {
      logs.allowStreamOutputAt(List.of(relation.options().apply("basePath")));
    }
    logs.check(directories(selected), "read");

    SQLConf conf = relation.sparkSession().sessionState().conf();
    long leastSplit = Math.min(conf.filesMaxPartitionBytes(), conf.filesOpenCostInBytes());
    List<FileStatus> remote =
        selected.stream()
            .flatMap(partition -> Scala.asJava(partition.files()).stream())
            .map(FileStatusWithMetadata::fileStatus)
            .filter(file -> !LocalFile.isLocal(file.getPath()))
            .toList();
    Map<Path, RemoteVersion> versions = RemoteVersion.of(remote, leastSplit, logged, logs.hadoop());
    return selected.stream().map(partition -> pinned(partition, leastSplit, versions)).toList();
  }

  private static PartitionDirectory pinned(
      PartitionDirectory partition, long leastSplit, Map<Path, RemoteVersion> versions) {
    List<FileStatusWithMetadata> files =
        Scala.asJava(partition.files()).stream()
            .map(
                file ->
                    FileVersion.pin(file, file.getLen() > leastSplit, versions.get(file.getPath())))
            .toList();
    return new PartitionDirectory(partition.values(), Scala.seq(files));
  }

  /** Returns the directories that were listed to find the files. A file may be named outright. */
  private Set<Path> directories(List<PartitionDirectory> selected) {
    Set<Path> directories = new LinkedHashSet<>(Scala.asJava(rootPaths()));
    Set<Path> files = new LinkedHashSet<>();
    for (PartitionDirectory partition : selected) {
      partition.files().foreach(file -> files.add(file.getPath()));
    }
    Set<Path> named = new LinkedHashSet<>();
    if (relation.location() instanceof PartitioningAwareFileIndex index) {
      directories.stream().filter(index.leafFiles()::contains).forEach(named::add);
      directories.removeAll(named);
      if (partitionSchema().isEmpty()) {
        // These include the subdirectories that Spark passes over.
        index.leafFiles().keys().foreach(files::add);
      }
    }
    // Without that option, only a rule that has seen the paths can have told a glob from its
    // matches.
    Option<String> path = relation.options().get("path");
    if (!streaming && (path.isDefined() ? !NamedPathCheck.isGlob(path.get()) : Plans.showPaths())) {
      files.removeAll(named);
    }
    files.forEach(file -> directories.add(file.getParent()));
    return directories;
  }

  @Override
  public Seq<Path> rootPaths() {
    return relation.location().rootPaths().toList();
  }

  @Override
  public String[] inputFiles() {
    return relation.location().inputFiles();
  }

  @Override
  public void refresh() {
    relation.location().refresh();
  }

  @Override
  public long sizeInBytes() {
    return relation.location().sizeInBytes();
  }

  @Override
  public StructType partitionSchema() {
    return relation.location().partitionSchema();
  }

  @Override
  public Option<Object> metadataOpsTimeNs() {
    return relation.location().metadataOpsTimeNs();
  }
}
