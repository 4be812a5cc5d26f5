package dev.nativesource.discovery;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The libraries that are named after their source, in a list of directories. */
final class InstalledLibraries {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_]+");
  private static final Pattern FILE_NAME =
      Pattern.compile(fileName("([a-z0-9_]+)").replace(".", "\\."));

  private final List<Path> directories;

  InstalledLibraries(List<Path> explicit, String libraryPath, String executablePath) {
    Stream<Path> besideBin =
        absolute(executablePath)
            .filter(path -> path.endsWith("bin"))
            .map(bin -> bin.resolveSibling("lib"));
    directories =
        Stream.of(explicit.stream(), absolute(libraryPath), besideBin)
            .flatMap(paths -> paths)
            .distinct()
            .toList();
  }

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  Optional<SourceLibrary> find(String name) {
    if (!isName(name)) {
      return Optional.empty();
    }
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return directories.stream()
        .map(directory -> directory.resolve(fileName(lowerCase)))
        .filter(Files::isRegularFile)
        .findFirst()
        .map(file -> new SourceLibrary(lowerCase, file, SourceLibrary.Form.LIBRARY));
  }

  List<SourceLibrary> list() {
    return names().stream().flatMap(name -> find(name).stream()).toList();
  }

  private Set<String> names() {
    Set<String> names = new TreeSet<>();
    for (Path directory : directories) {
      for (String file : Objects.requireNonNullElse(directory.toFile().list(), new String[0])) {
        var match = FILE_NAME.matcher(file);
        if (match.matches()) {
          names.add(match.group(1));
        }
      }
    }
    return names;
  }

  String describeSearch(String name) {
    return "there is no "
        + fileName(name.toLowerCase(Locale.ROOT))
        + " in "
        + directories.stream().filter(Files::isDirectory).toList();
  }

  private static String fileName(String name) {
    return System.mapLibraryName("spark_datasource_" + name);
  }

  /** A relative entry would let the working directory choose which code runs. */
  private static Stream<Path> absolute(String searchPath) {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(searchPath)
        .map(File::new)
        .filter(File::isAbsolute)
        .map(File::toPath);
  }
}
