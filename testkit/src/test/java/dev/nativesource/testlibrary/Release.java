package dev.nativesource.testlibrary;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A working copy of the files that a release stored, from {@code compatibility/releases}. Closing
 * removes the copy.
 *
 * <p>Partitions and commit messages hold absolute paths, so every copy is in the place where the
 * files were recorded. Processes take turns there.
 */
public final class Release implements AutoCloseable {
  private static final Path RELEASES =
      Path.of(System.getProperty("repository.root"), "compatibility/releases");

  private final String version;
  private final Path place;
  private final FileChannel turn;

  private Release(String version) throws IOException {
    this.version = version;
    place = Path.of("/tmp/nativesource-fixtures-" + version);
    turn = FileChannel.open(Path.of(place + ".lock"), CREATE, WRITE);
  }

  /** Returns the versions that have been recorded. */
  public static List<String> versions() throws IOException {
    try (Stream<Path> directories = Files.list(RELEASES)) {
      return directories.map(path -> path.getFileName().toString()).sorted().toList();
    }
  }

  /** Returns the directory of a version in the repository. */
  public static Path directory(String version) {
    return RELEASES.resolve(version);
  }

  /** Returns the version that {@code compatibility/record} was given. */
  public static String versionToRecord() {
    String version = System.getProperty("recorded.version");
    assumeTrue(version != null, "only compatibility/record runs this");
    return version;
  }

  /** Copies whatever has been recorded of a version. */
  public static Release restore(String version) throws IOException {
    var release = new Release(version);
    try {
      release.turn.lock();
      // A process that was killed has left its copy.
      remove(release.place);
      copy(Files.createDirectories(release.stored()), release.place);
      return release;
    } catch (IOException | RuntimeException e) {
      release.turn.close();
      throw e;
    }
  }

  public Path resolve(String name) {
    return place.resolve(name);
  }

  /** Returns a source's name in this release's packages, which no other release's have. */
  public String source(String name) {
    return name + "_" + version.replace('.', '_');
  }

  /** Returns a package of the release's build of the test library, or skips the test. */
  public Path packageFile(String extension) {
    assumeTrue(
        PackageWriter.currentPlatform().equals("linux-x86_64"),
        "the recorded library is for linux-x86_64");
    return resolve("packages/lines." + extension);
  }

  /** Adds a directory of the copy to the repository. It never replaces one. */
  public void keep(String name) throws IOException {
    copy(resolve(name), stored().resolve(name));
  }

  /** Returns the {@linkplain #ids(Path) ids} in a directory of the copy. */
  public List<Long> ids(String directory) throws IOException {
    return ids(resolve(directory));
  }

  /** Returns the ids that a reader of {@code *.jsonl} finds in a directory, sorted. */
  public static List<Long> ids(Path directory) throws IOException {
    List<Long> ids = new ArrayList<>();
    try (var files = Files.newDirectoryStream(directory, "*.jsonl")) {
      for (Path file : files) {
        for (String line : Files.readAllLines(file)) {
          ids.add(Long.valueOf(line.substring("{\"id\":".length(), line.length() - 1)));
        }
      }
    }
    return ids.stream().sorted().toList();
  }

  /** Removes a file, or a directory with all that it holds, if it is there. */
  public static void remove(Path root) throws IOException {
    if (Files.exists(root)) {
      for (Path path : Lists.reversed(tree(root))) {
        Files.delete(path);
      }
    }
  }

  private Path stored() {
    return directory(version).resolve("stored");
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path path : tree(from)) {
      Files.copy(path, to.resolve(from.relativize(path)));
    }
  }

  private static List<Path> tree(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.toList();
    }
  }

  @Override
  public void close() throws IOException {
    try (turn) {
      remove(place);
    }
  }
}
