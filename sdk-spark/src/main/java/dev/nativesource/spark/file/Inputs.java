package dev.nativesource.spark.file;

import dev.nativesource.spark.Locations;
import dev.nativesource.spark.NativeTable;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.version.Scala;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ExternalRDD;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import scala.Option;
import scala.collection.immutable.Map;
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

  private final RddInputs rdds = new RddInputs();
  private boolean hasNativeFormat;

  Inputs(LogicalPlan query, SessionCatalog catalog) {
    this.catalog = catalog;
    query.collectWithSubqueries(
        Scala.total(
            node -> {
              add(node);
              return BoxedUnit.UNIT;
            }));
    sources.addAll(rdds.sources());
  }

  private void add(LogicalPlan node) {
    if (node instanceof LogicalRelation leaf && leaf.relation() instanceof HadoopFsRelation files) {
      if (files.location() instanceof CatalogFileIndex index) {
        tables.add(index.table());
      } else if (files.location() instanceof PartitioningAwareFileIndex index) {
        indexes.add(index);
      } else {
        otherRoots.addAll(Scala.asJava(files.location().rootPaths()));
      }
      hasNativeFormat |= files.fileFormat() instanceof NativeFileFormat;
    } else if (node instanceof LogicalRDD leaf) {
      rdds.add(leaf.rdd());
    } else if (node instanceof ExternalRDD<?> leaf) {
      rdds.add(leaf.rdd());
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
    return hasNativeFormat || rdds.hasNativeFormat() || !sources.isEmpty();
  }

  /** Returns those directories whose deletion could take some of them away. */
  List<Path> readAmong(List<Path> directories, Configuration hadoop) throws IOException {
    var aliases = new Aliases(hadoop);
    Set<Path> roots = new HashSet<>();
    for (Path root : unlistedRoots()) {
      roots.addAll(aliases.of(root));
      for (Path link : linksBelow(root)) {
        roots.addAll(LocalFile.spellings(link));
      }
    }
    Set<Path> needed = new HashSet<>();
    roots.forEach(root -> withParents(root).forEach(needed::add));
    List<Path> listed = new ArrayList<>(rdds.files());
    for (FileIndex index : indexes) {
      listed.addAll(Scala.asJava(index.rootPaths()));
      Stream.of(index.inputFiles()).forEach(file -> listed.add(new Path(URI.create(file))));
    }
    // Any file may be a link to another directory, wherever the listing began.
    for (Path path : listed) {
      aliases.of(path).stream().flatMap(Inputs::withParents).forEach(needed::add);
    }
    List<Path> read = new ArrayList<>();
    for (Path directory : directories) {
      if (aliases.of(directory).stream()
          .anyMatch(path -> needed.contains(path) || withParents(path).anyMatch(roots::contains))) {
        read.add(directory);
      }
    }
    return read;
  }

  /** Returns the places of which anything may be read. */
  private List<Path> unlistedRoots() throws IOException {
    List<Path> roots = new ArrayList<>(otherRoots);
    for (CatalogTable table : tables) {
      if (table.partitionColumnNames().isEmpty()) {
        table.storage().locationUri().foreach(uri -> roots.add(new Path(uri)));
      } else {
        roots.addAll(partitionLocations(catalog, table, Option.empty()));
      }
    }
    for (SourceCall source : sources) {
      roots.addAll(Locations.of(source));
    }
    return roots;
  }

  /** A partition may lie outside its table's directory. */
  static List<Path> partitionLocations(
      SessionCatalog catalog, CatalogTable table, Option<Map<String, String>> values) {
    return Scala.asJava(catalog.listPartitions(table.identifier(), values)).stream()
        .map(partition -> new Path(partition.location()))
        .toList();
  }

  /** Returns the symbolic links at any depth of a directory. */
  private static List<Path> linksBelow(Path root) throws IOException {
    List<Path> links = new ArrayList<>();
    if (LocalFile.isLocal(root)) {
      Files.walkFileTree(
          LocalFile.pathOf(root),
          Set.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(
                java.nio.file.Path directory, BasicFileAttributes attributes) {
              return visitFile(directory, attributes);
            }

            @Override
            public FileVisitResult visitFile(
                java.nio.file.Path file, BasicFileAttributes attributes) {
              if (Files.isSymbolicLink(file)) {
                links.add(LocalFile.locationOf(file));
              }
              return FileVisitResult.CONTINUE;
            }

            // The query cannot read it either.
            @Override
            public FileVisitResult visitFileFailed(java.nio.file.Path file, IOException failure) {
              return FileVisitResult.CONTINUE;
            }
          });
    }
    return links;
  }

  private static Stream<Path> withParents(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent);
  }
}
