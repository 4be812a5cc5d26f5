package dev.nativesource.discovery;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.packaging.Manifest;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The packages at some paths and on some class paths, as they are now. */
final class PackagedLibraries {
  private final Set<Path> seen = new HashSet<>();
  private final List<SourceLibrary> sources = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();

  PackagedLibraries(List<Path> paths, List<ClassLoader> classLoaders) {
    for (Path path : paths) {
      if (Files.isDirectory(path)) {
        addDirectory(path);
      } else {
        add(path);
      }
    }
    classLoaders.forEach(this::addClassPath);
  }

  private void addDirectory(Path directory) {
    try (Stream<Path> files = Files.list(directory)) {
      files.filter(PackagedLibraries::looksLikePackage).sorted().forEach(this::add);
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

  private void addClassPath(ClassLoader loader) {
    try {
      for (URL manifest : Collections.list(loader.getResources(Manifest.ENTRY))) {
        if (manifest.openConnection() instanceof JarURLConnection jar
            && jar.getJarFileURL().getProtocol().equals("file")) {
          add(Path.of(jar.getJarFileURL().toURI()));
        } else {
          problems.add(manifest + " is not in a jar file of its own");
        }
      }
    } catch (IOException | URISyntaxException e) {
      problems.add("cannot search the class path: " + e);
    }
  }

  private void add(Path file) {
    if (seen.add(file)) {
      try {
        Manifest manifest = PackageFile.read(file).manifest();
        for (String name : manifest.dataSources()) {
          boolean isFileFormat = manifest.fileFormats().contains(name);
          sources.add(new SourceLibrary(name, file, SourceLibrary.Form.PACKAGE, isFileFormat));
        }
      } catch (Fault broken) {
        problems.add(broken.reason());
      }
    }
  }

  List<SourceLibrary> list() {
    return distinct(sources);
  }

  List<String> problems() {
    return problems;
  }

  List<SourceLibrary> findAll(String name) {
    return distinct(
        sources.stream().filter(source -> source.name().equalsIgnoreCase(name)).toList());
  }

  Optional<SourceLibrary> find(String name) {
    List<SourceLibrary> found = findAll(name);
    if (found.size() > 1) {
      throw new Fault(
          ErrorCode.PACKAGE_CONFLICT,
          "different packages have that name: "
              + found.stream().map(SourceLibrary::file).toList()
              + ". Keep one of them");
    }
    return found.stream().findFirst();
  }

  /** The same bytes at two paths are one package. */
  private static List<SourceLibrary> distinct(List<SourceLibrary> sources) {
    Set<List<String>> identities = new HashSet<>();
    return sources.stream()
        .filter(
            source ->
                identities.add(List.of(source.name().toLowerCase(Locale.ROOT), source.sha256())))
        .toList();
  }
}
