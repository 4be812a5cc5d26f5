package dev.nativesource.spark.file;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.viewfs.ViewFileSystem;

/**
 * Gives each location some names, of which two locations of one file share at least one. The names
 * are only for comparing. It makes no client of a store, which Hadoop would keep for the reader
 * with the writer's credentials. Not thread-safe.
 */
final class Aliases {
  private static final String HDFS_PORT = ":8020";

  /**
   * @param kind the same for all schemes that one class serves, such as s3 and s3a
   */
  private record Root(String kind, String authority, List<ViewFileSystem.MountPoint> mounts) {}

  private final Configuration hadoop;
  private final Map<URI, Root> roots = new HashMap<>();

  Aliases(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  List<Path> of(Path location) throws IOException {
    URI uri = location.toUri();
    if (uri.getScheme() == null || LocalFile.isLocal(location)) {
      return LocalFile.spellings(location);
    }
    Root root = roots.computeIfAbsent(uri.resolve("/"), this::describe);
    String path = uri.getPath().isEmpty() ? "/" : uri.getPath();
    List<Path> names = new ArrayList<>(List.of(new Path(root.kind(), root.authority(), path)));
    for (ViewFileSystem.MountPoint mount : root.mounts()) {
      String point = mount.getMountedOnPath().toUri().getPath();
      if ((path + "/").startsWith(point + "/")) {
        for (URI target : mount.getTargetFileSystemURIs()) {
          Path mounted = new Path(target).suffix(path.substring(point.length()));
          names.addAll(uri.getScheme().equals(target.getScheme()) ? List.of(mounted) : of(mounted));
        }
      }
    }
    return names;
  }

  private Root describe(URI root) {
    String scheme = root.getScheme().toLowerCase(Locale.ROOT);
    URI home = FileSystem.getDefaultUri(hadoop);
    URI named = root.getAuthority() == null && scheme.equals(home.getScheme()) ? home : root;
    String authority =
        Objects.toString(named.getAuthority(), "")
            .toLowerCase(Locale.ROOT)
            .replaceFirst(HDFS_PORT + "$", "");
    try {
      Class<?> implementation = FileSystem.getFileSystemClass(scheme, hadoop);
      return new Root(
          implementation.getSimpleName().replaceAll("[^A-Za-z0-9]", ""),
          authority,
          implementation == ViewFileSystem.class ? mounts(root) : List.of());
    } catch (IOException | RuntimeException unknownToHadoop) {
      // A library may have a scheme of its own.
      return new Root(scheme, authority, List.of());
    }
  }

  private List<ViewFileSystem.MountPoint> mounts(URI root) {
    try {
      return List.of(((ViewFileSystem) FileSystem.get(root, hadoop)).getMountPoints());
    } catch (IOException onlyTheReaderHasTheTable) {
      return List.of();
    }
  }
}
