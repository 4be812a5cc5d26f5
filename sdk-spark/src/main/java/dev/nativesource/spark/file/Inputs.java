package dev.nativesource.spark.file;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.spark.NativeTable;
import dev.nativesource.spark.SourceCall;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** The files that a query and its subqueries read, by any route. */
final class Inputs {
  /** What Spark lists. */
  private final List<FileIndex> indexes = new ArrayList<>();

  private final List<Path> hiveTables = new ArrayList<>();

  /** Native tables, which list their files themselves. */
  private final List<SourceCall> sources = new ArrayList<>();

  private boolean hasNativeFormat;

  Inputs(LogicalPlan query) {
    query.foreachWithSubqueries(
        node -> {
          add(node);
          return BoxedUnit.UNIT;
        });
  }

  private void add(LogicalPlan node) {
    if (node instanceof LogicalRelation leaf && leaf.relation() instanceof HadoopFsRelation files) {
      indexes.add(files.location());
      hasNativeFormat |= files.fileFormat() instanceof NativeFileFormat;
    } else if (node instanceof HiveTableRelation hive) {
      hive.tableMeta().storage().locationUri().foreach(uri -> hiveTables.add(new Path(uri)));
    } else if (node instanceof DataSourceV2Relation leaf) {
      if (leaf.table() instanceof FileTable files) {
        indexes.add(files.fileIndex());
      } else if (leaf.table() instanceof NativeTable table) {
        sources.add(table.with(leaf.options()));
      }
    }
  }

  /** Returns whether a library reads any of them. */
  boolean areNative() {
    return hasNativeFormat || !sources.isEmpty();
  }

  /** Returns whether deleting a directory could take some of them away. */
  boolean readFrom(Path directory, Configuration hadoop) throws IOException {
    Path deleted = real(directory);
    for (FileIndex index : indexes) {
      for (Path given : CollectionConverters.asJava(index.rootPaths())) {
        Path root = real(given);
        if (isWithin(root, deleted) || (isWithin(deleted, root) && hasFileIn(index, deleted))) {
          return true;
        }
      }
    }
    List<Path> roots = new ArrayList<>(hiveTables);
    for (SourceCall source : sources) {
      for (String location : locations(source)) {
        roots.addAll(expand(location, hadoop));
      }
    }
    for (Path given : roots) {
      Path root = real(given);
      if (isWithin(root, deleted) || isWithin(deleted, root)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasFileIn(FileIndex index, Path directory) throws IOException {
    for (String file : index.inputFiles()) {
      if (isWithin(real(new Path(URI.create(file))), directory)) {
        return true;
      }
    }
    return false;
  }

  private static List<String> locations(SourceCall source) throws IOException {
    String paths = source.option("paths");
    String[] several =
        paths == null ? new String[0] : new ObjectMapper().readValue(paths, String[].class);
    List<String> locations = new ArrayList<>(List.of(several));
    Stream.ofNullable(source.option("path")).forEach(locations::add);
    return locations;
  }

  /** Returns all that a library may take a location for: a path, an escaped URI or a glob. */
  private static List<Path> expand(String location, Configuration hadoop) throws IOException {
    List<Path> meanings = new ArrayList<>();
    FileSystem local = FileSystem.getLocal(hadoop);
    try {
      var given = new Path(location);
      if (given.toUri().getScheme() != null && !LocalFile.isLocal(given)) {
        return List.of(given);
      }
      Path path = local.makeQualified(given);
      meanings.add(path);
      if (LocalFile.isLocal(given) && location.contains("%")) {
        meanings.add(new Path(URI.create(location)));
      }
    } catch (IllegalArgumentException notSuchALocation) {
      // A source may mean anything by its path.
    }
    for (Path meaning : List.copyOf(meanings)) {
      if (!local.exists(meaning)) {
        // Hadoop's globs do not descend to any depth, so all that is below counts.
        var pattern = new Path(meaning.toString().replaceFirst("\\*\\*.*", "*"));
        for (FileStatus match :
            Objects.requireNonNullElse(local.globStatus(pattern), new FileStatus[0])) {
          meanings.add(match.getPath());
        }
      }
    }
    return meanings;
  }

  /** Resolves symbolic links. */
  private static Path real(Path location) throws IOException {
    return LocalFile.isLocal(location) && Files.exists(LocalFile.pathOf(location))
        ? new Path("file", null, LocalFile.pathOf(location).toRealPath().toString())
        : location;
  }

  private static boolean isWithin(Path inner, Path outer) {
    return Stream.iterate(inner, Objects::nonNull, Path::getParent).anyMatch(outer::equals);
  }
}
