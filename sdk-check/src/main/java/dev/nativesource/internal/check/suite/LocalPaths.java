package dev.nativesource.internal.check.suite;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    String value = options.get("path");
    if (value == null) {
      return Optional.empty();
    }
    if (value.regionMatches(true, 0, "file:", 0, "file:".length())) {
      String path = URI.create(value.replace(" ", "%20")).getPath();
      value = Objects.requireNonNullElse(path, value.substring("file:".length()));
    } else if (REMOTE.matcher(value).matches()) {
      return Optional.empty();
    }
    return Optional.of(Path.of(value).toAbsolutePath());
  }

  /** Throws an {@link IllegalArgumentException} if writes to a destination could touch data. */
  public static void requireEmptyScratch(Map<String, String> scratch, Map<String, String> source) {
    Path path = of(scratch).orElse(null);
    if (path == null) {
      return;
    }
    try {
      if (Files.exists(path) && !isEmpty(path)) {
        throw new IllegalArgumentException(
            "the scratch destination "
                + path
                + " holds data. Name an empty directory, or a new one");
      }
    } catch (IOException e) {
      throw new IllegalArgumentException("the scratch destination cannot be listed: " + e, e);
    }
    Path data = of(source).map(Path::normalize).orElse(null);
    if (data != null && path.normalize().startsWith(data) && !path.normalize().equals(data)) {
      throw new IllegalArgumentException(
          "the scratch destination " + path + " is inside the source's own path");
    }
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
