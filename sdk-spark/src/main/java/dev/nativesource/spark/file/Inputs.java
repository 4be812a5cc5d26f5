package dev.nativesource.spark.file;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.spark.NativeTable;
import dev.nativesource.spark.SourceCall;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import scala.Option;
import scala.collection.immutable.Map;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** The files that a query and its subqueries read, by any route. */
final class Inputs {
  private final SessionCatalog catalog;

  /** What Spark has listed. */
  private final List<FileIndex> indexes = new ArrayList<>();

  /** Tables whose partitions only the catalog knows. */
  private final List<CatalogTable> tables = new ArrayList<>();

  /** The directories of other table formats. */
  private final List<Path> otherRoots = new ArrayList<>();

  /** Native tables, which list their files themselves. */
  private final List<SourceCall> sources = new ArrayList<>();

  private boolean hasNativeFormat;

  Inputs(LogicalPlan query, SessionCatalog catalog) {
    this.catalog = catalog;
    query.foreachWithSubqueries(
        node -> {
          add(node);
          return BoxedUnit.UNIT;
        });
  }

  private void add(LogicalPlan node) {
    if (node instanceof LogicalRelation leaf && leaf.relation() instanceof HadoopFsRelation files) {
      if (files.location() instanceof CatalogFileIndex index) {
        tables.add(index.table());
      } else if (files.location() instanceof PartitioningAwareFileIndex index) {
        indexes.add(index);
      } else {
        otherRoots.addAll(CollectionConverters.asJava(files.location().rootPaths()));
      }
      hasNativeFormat |= files.fileFormat() instanceof NativeFileFormat;
    } else if (node instanceof HiveTableRelation hive) {
      tables.add(hive.tableMeta());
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

  /** Returns those directories whose deletion could take some of them away. */
  List<Path> readAmong(List<Path> directories, Configuration hadoop) throws IOException {
    Set<Path> roots = new HashSet<>();
    for (Path root : unlistedRoots(hadoop)) {
      roots.addAll(spellings(root));
    }
    Set<Path> needed = new HashSet<>();
    roots.forEach(root -> withParents(root).forEach(needed::add));
    for (FileIndex index : indexes) {
      // Any file may be a link to another directory, wherever the listing began.
      List<Path> listed = new ArrayList<>(CollectionConverters.asJava(index.rootPaths()));
      Stream.of(index.inputFiles()).forEach(file -> listed.add(new Path(URI.create(file))));
      for (Path path : listed) {
        spellings(path).stream().flatMap(Inputs::withParents).forEach(needed::add);
      }
    }
    List<Path> read = new ArrayList<>();
    for (Path directory : directories) {
      if (spellings(directory).stream()
          .anyMatch(path -> needed.contains(path) || withParents(path).anyMatch(roots::contains))) {
        read.add(directory);
      }
    }
    return read;
  }

  /** Returns the places of which anything may be read. */
  private List<Path> unlistedRoots(Configuration hadoop) throws IOException {
    List<Path> roots = new ArrayList<>(otherRoots);
    for (CatalogTable table : tables) {
      if (table.partitionColumnNames().isEmpty()) {
        table.storage().locationUri().foreach(uri -> roots.add(new Path(uri)));
      } else {
        roots.addAll(partitionLocations(catalog, table, Option.empty()));
      }
    }
    for (SourceCall source : sources) {
      for (String location : locations(source)) {
        roots.addAll(expand(location, hadoop));
      }
    }
    return roots;
  }

  /** A partition may lie outside its table's directory. */
  static List<Path> partitionLocations(
      SessionCatalog catalog, CatalogTable table, Option<Map<String, String>> values) {
    return CollectionConverters.asJava(catalog.listPartitions(table.identifier(), values)).stream()
        .map(partition -> new Path(partition.location()))
        .toList();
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
    FileSystem local = FileSystem.get(FsConstants.LOCAL_FS_URI, hadoop);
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

  /** Returns a location as it is given, and with its symbolic links resolved. */
  private static List<Path> spellings(Path location) throws IOException {
    if (!LocalFile.isLocal(location) || !Files.exists(LocalFile.pathOf(location))) {
      return List.of(location);
    }
    return List.of(
        location, new Path("file", null, LocalFile.pathOf(location).toRealPath().toString()));
  }

  private static Stream<Path> withParents(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent);
  }
}
