package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Looks at what the option {@code path} names, where that is on this machine. */
public final class LocalPaths {
  private static final Pattern REMOTE = Pattern.compile("[A-Za-z][\\w+.-]*://.*", Pattern.DOTALL);
  private static final int LISTED = 1000;

  private LocalPaths() {}

  static Optional<Path> of(Map<String, String> options) {
    return Optional.ofNullable(options.get("path")).flatMap(LocalPaths::of);
  }

  static Optional<Path> of(String value) {
    if (value.regionMatches(true, 0, "file:", 0, "file:".length())) {
      value = pathOfUri(value);
    } else if (REMOTE.matcher(value).matches()) {
      return Optional.empty();
    }
    return Optional.of(Path.of(value).toAbsolutePath());
  }

  /** Users leave spaces, brackets and percent signs in such a URI as they are. */
  private static String pathOfUri(String uri) {
    String path = uri.replaceFirst("(?i)^file:(//[^/]*)?", "");
    return URLDecoder.decode(
        path.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  /** Throws an {@link IllegalArgumentException} if writes to a destination could touch data. */
  public static void requireEmptyScratch(Map<String, String> scratch, Map<String, String> source) {
    Path path = of(scratch).orElse(null);
    if (path == null) {
      return;
    }
    try {
      Path real = resolve(path);
      if (Files.exists(real) && !isEmpty(real)) {
        throw new IllegalArgumentException(
            "the scratch destination "
                + path
                + " holds data. Name an empty directory, or a new one");
      }
      Optional<Path> data = of(source);
      if (data.isPresent() && isBelow(real, resolve(data.get()))) {
        throw new IllegalArgumentException(
            "the scratch destination " + path + " is inside the source's own path");
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("the scratch destination cannot be listed: " + e, e);
    }
  }

  /**
   * Returns where an absolute path leads once a sink has created its missing directories. Until
   * then {@code data/new/..} does not exist, however much {@code data} holds.
   */
  private static Path resolve(Path path) throws IOException {
    Path real = path.getRoot();
    for (Path name : path) {
      Path next = real.resolve(name);
      real = Files.exists(next) ? next.toRealPath() : next.normalize();
    }
    return real;
  }

  private static boolean isBelow(Path path, Path directory) {
    return path.startsWith(directory) && !path.equals(directory);
  }

  private static boolean isEmpty(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return Files.isRegularFile(path) && Files.size(path) == 0;
    }
    try (Stream<Path> entries = Files.list(path)) {
      return entries.findAny().isEmpty();
    }
  }

  /** Returns the first files at the path that are neither empty nor hidden from readers. */
  static List<Path> dataFiles(Map<String, String> options, int most) {
    Path root = of(options).orElse(null);
    return root == null
        ? List.of()
        : filesIn(root).stream()
            .filter(file -> file.toFile().length() > 0 && !isHidden(root.relativize(file)))
            .limit(most)
            .toList();
  }

  private static boolean isHidden(Path relative) {
    return IntStream.range(0, relative.getNameCount())
        .anyMatch(i -> relative.getName(i).toString().matches("[._][^=]*|.*\\._COPYING_"));
  }

  /** Returns a file itself, or a bounded number of the files below a directory, in order. */
  static List<Path> filesIn(Path root) {
    if (!Files.exists(root)) {
      return List.of();
    }
    try (Stream<Path> files = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
      return files.filter(Files::isRegularFile).limit(LISTED).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
