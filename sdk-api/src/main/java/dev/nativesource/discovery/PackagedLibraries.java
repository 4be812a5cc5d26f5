package dev.nativesource.discovery;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.ClassPathPackage;
import dev.nativesource.internal.packaging.ClassPathRoot;
import dev.nativesource.internal.packaging.Manifest;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The packages at some paths and on some class paths, as they are now. */
final class PackagedLibraries {
  private final @Nullable String wanted;
  private final Path extractionDirectory;
  private final Set<Object> seen = new HashSet<>();
  private final Set<String> problems = new LinkedHashSet<>();

  /** By name and identity, since the same package in two places is one package. */
  private final Map<List<String>, Found> sources = new LinkedHashMap<>();

  /** The place is where the user put the package, and the source's file may be a copy. */
  private record Found(SourceLibrary source, Object place) {}

  /**
   * Searches at once.
   *
   * @param wanted the name of a source, or null for all. A class loader finds one name without a
   *     look at each entry of its jars.
   */
  PackagedLibraries(
      @Nullable String wanted,
      List<Path> paths,
      List<ClassLoader> classLoaders,
      Path extractionDirectory) {
    this.wanted = wanted;
    this.extractionDirectory = extractionDirectory;
    for (Path path : paths) {
      if (Files.isDirectory(path)) {
        addDirectory(path);
      } else {
        addFile(path);
      }
    }
    classLoaders.forEach(this::addClassPath);
  }

  private void addDirectory(Path directory) {
    try (Stream<Path> files = Files.list(directory)) {
      files.filter(PackagedLibraries::looksLikePackage).sorted().forEach(this::addFile);
    } catch (IOException e) {
      problems.add("cannot list the packages in " + directory + ": " + e);
    }
  }

  /** Hidden files are skipped, such as the "._" twins that macOS leaves. So are ordinary jars. */
  private static boolean looksLikePackage(Path file) {
    String name = file.getFileName().toString().toLowerCase(Locale.ROOT);
    return !name.startsWith(".")
        && (name.endsWith(".sparkpkg") || (name.endsWith(".jar") && PackageFile.hasManifest(file)));
  }

  private void addFile(Path file) {
    attempt(file, () -> add(PackageFile.read(file), file));
  }

  private void addClassPath(ClassLoader loader) {
    try {
      if (wanted != null && Manifest.isPortableName(wanted)) {
        String entry = Manifest.entryFor(wanted);
        roots(loader, entry).forEach(root -> addResource(root, entry));
      }
      // A merged jar keeps the root manifest of just one of its packages.
      for (ClassPathRoot root : roots(loader, Manifest.ENTRY)) {
        if (wanted == null) {
          root.list(Manifest.FOLDER).stream()
              .filter(entry -> entry.endsWith(".json"))
              .forEach(entry -> addResource(root, entry));
        }
        addResource(root, Manifest.ENTRY);
      }
    } catch (IOException e) {
      problems.add("cannot search the class path: " + e);
    }
  }

  private static List<ClassPathRoot> roots(ClassLoader loader, String entry) throws IOException {
    return Collections.list(loader.getResources(entry)).stream()
        .map(url -> new ClassPathRoot(url, entry))
        .toList();
  }

  private void addResource(ClassPathRoot root, String entry) {
    attempt(
        List.of(root.toString(), entry),
        () -> {
          var found = ClassPathPackage.read(root, entry);
          if (found.manifest().dataSources().stream().anyMatch(this::isWanted)) {
            add(PackageFile.read(found.toFile(extractionDirectory)), root);
          }
        });
  }

  private void attempt(Object place, Runnable reading) {
    if (seen.add(place)) {
      try {
        reading.run();
      } catch (Fault broken) {
        problems.add(broken.reason());
      }
    }
  }

  private void add(PackageFile found, Object place) {
    Manifest manifest = found.manifest();
    for (String name : manifest.dataSources()) {
      if (isWanted(name)) {
        boolean isFileFormat = manifest.fileFormats().contains(name);
        var source =
            new SourceLibrary(name, found.file(), SourceLibrary.Form.PACKAGE, isFileFormat);
        sources.putIfAbsent(
            List.of(name.toLowerCase(Locale.ROOT), source.sha256()), new Found(source, place));
      }
    }
  }

  private boolean isWanted(String name) {
    return wanted == null || wanted.equalsIgnoreCase(name);
  }

  List<SourceLibrary> list() {
    return sources.values().stream().map(Found::source).toList();
  }

  List<String> problems() {
    return List.copyOf(problems);
  }

  /** Returns the one package with the wanted name. */
  Optional<SourceLibrary> only() {
    if (sources.size() > 1) {
      throw new Fault(
          ErrorCode.PACKAGE_CONFLICT,
          "different packages have that name: "
              + sources.values().stream().map(Found::place).toList()
              + ". Keep one of them");
    }
    return list().stream().findFirst();
  }
}
