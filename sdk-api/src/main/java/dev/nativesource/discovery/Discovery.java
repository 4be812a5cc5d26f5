package dev.nativesource.discovery;

import static java.util.stream.Collectors.joining;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.LoadException;
import dev.nativesource.error.NativeSourceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where to look for libraries. Immutable and thread-safe. Looking loads nothing. */
public final class Discovery {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_]+");
  private static final Discovery STANDARD = new Discovery(null, List.of());

  private final @Nullable Path library;
  private final List<Path> directories;

  private Discovery(@Nullable Path library, List<Path> directories) {
    this.library = library;
    this.directories = directories;
  }

  /**
   * Finds installed libraries: {@code libspark_datasource_NAME.so}, or the platform's equivalent,
   * in {@code java.library.path} and then in the {@code lib} beside each {@code bin} on {@code
   * PATH}.
   */
  public static Discovery standard() {
    return STANDARD;
  }

  /** Finds every source in this one file, whatever it is called. */
  public static Discovery ofLibrary(Path file) {
    return new Discovery(file.toAbsolutePath(), List.of());
  }

  /** Returns a discovery that looks in these directories before the standard ones. */
  public Discovery withDirectories(List<Path> directories) {
    return new Discovery(library, directories.stream().map(Path::toAbsolutePath).toList());
  }

  /** Returns the library of a source, if there is one. The name ignores case. */
  public Optional<SourceLibrary> find(String name) {
    if (!NAME.matcher(name).matches()) {
      return Optional.empty();
    }
    String lowerCase = name.toLowerCase(Locale.ROOT);
    Optional<Path> file =
        library == null
            ? installed().find(lowerCase)
            : Optional.of(library).filter(Files::isRegularFile);
    return file.map(found -> new SourceLibrary(lowerCase, found));
  }

  /**
   * Returns the library of a source.
   *
   * @throws LoadException if there is none, with the places that were searched
   */
  public SourceLibrary require(String name) {
    return find(name)
        .orElseThrow(
            () ->
                NativeSourceException.of(
                    ErrorCode.LIBRARY_NOT_FOUND, name, "be found", whyMissing(name), null));
  }

  /** Returns every source that can be found by name, in order of name. */
  public List<SourceLibrary> list() {
    return library == null
        ? installed().names().stream().flatMap(name -> find(name).stream()).toList()
        : List.of();
  }

  private String whyMissing(String name) {
    if (!NAME.matcher(name).matches()) {
      return "a source's name has only letters, digits and underscores";
    }
    if (library != null) {
      return "there is no library file " + library;
    }
    String known = list().stream().map(SourceLibrary::name).collect(joining(", "));
    return installed().describeSearch(name.toLowerCase(Locale.ROOT))
        + (known.isEmpty() ? "" : ". Known sources: " + known);
  }

  private InstalledLibraries installed() {
    return new InstalledLibraries(
        directories,
        System.getProperty("java.library.path", ""),
        System.getenv().getOrDefault("PATH", ""));
  }
}
