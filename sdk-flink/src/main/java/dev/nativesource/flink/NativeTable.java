package dev.nativesource.flink;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.flink.files.FlinkFileIO;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A source with its options, as it travels in a job. An immutable value.
 *
 * @param directories where each machine looks for libraries, before the standard places
 * @param packages packages, or directories of them, on each machine
 */
public record NativeTable(
    String source, Map<String, String> options, List<String> directories, List<String> packages)
    implements Serializable {
  public NativeTable {
    options = Map.copyOf(options);
    directories = List.copyOf(directories);
    packages = List.copyOf(packages);
  }

  /** Returns a table whose library is installed, or is in a package jar on the class path. */
  public static NativeTable of(String source, Map<String, String> options) {
    return new NativeTable(source, options, List.of(), List.of());
  }

  /**
   * Returns how this machine finds the library, where it runs it, and the files that it lends it.
   * It also supplies the secrets, which no stored partition has.
   */
  public Discovery discovery() {
    return ClusterSettings.discovery()
        .withDirectories(paths(directories))
        .withPackages(paths(packages))
        .withFileIO(new FlinkFileIO())
        .withSecrets(options);
  }

  private static List<Path> paths(List<String> names) {
    return names.stream().map(Path::of).toList();
  }

  /** Returns the same source with these options in place of its own. */
  public NativeTable withOptions(Map<String, String> other) {
    return new NativeTable(source, other, directories, packages);
  }

  /** Opens the source on this machine. The caller closes it. */
  public NativeSource open() {
    return NativeSource.open(source, options, discovery());
  }

  /** Leaves out the options, which can be secrets. */
  @Override
  public String toString() {
    return "native " + source;
  }
}
