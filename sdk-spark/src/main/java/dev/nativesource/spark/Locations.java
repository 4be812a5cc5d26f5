package dev.nativesource.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.Capability;
import dev.nativesource.spark.version.SparkUtils;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Reads locations. Hadoop writes them like URIs, but with nothing escaped. */
public final class Locations {
  static final String PATHS = "paths";

  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:");
  private static final ObjectMapper JSON = new ObjectMapper();

  private Locations() {}

  /** Turns a {@code file:} location into a path, in which nobody takes {@code %} for an escape. */
  static String plain(String location) {
    if (!location.startsWith("file:/")) {
      return location;
    }
    URI uri = new Path(location).toUri();
    return uri.getAuthority() == null ? uri.getPath() : location;
  }

  static boolean areLocalByDefault(Configuration hadoop) {
    return isLocal(FileSystem.getDefaultUri(hadoop).getScheme());
  }

  private static boolean isLocal(@Nullable String scheme) {
    return scheme == null || scheme.equalsIgnoreCase("file");
  }

  /**
   * Puts the paths that have no scheme on the default file system, as Spark's own formats do.
   *
   * @param local a path that stays as it is
   */
  static Options qualify(Options options, @Nullable String local, Configuration hadoop) {
    try {
      FileSystem system = FileSystem.get(hadoop);
      UnaryOperator<String> qualify =
          path ->
              path.isEmpty() || path.equals(local) || SCHEME.matcher(path).lookingAt()
                  ? path
                  : system.makeQualified(new Path(path)) + (path.endsWith("/") ? "/" : "");
      Map<String, String> qualified = new HashMap<>();
      for (String key : List.of(Provider.PATH, "basePath")) {
        Stream.ofNullable(options.get(key))
            .forEach(path -> qualified.put(key, qualify.apply(path)));
      }
      if (options.get(PATHS) != null) {
        qualified.put(
            PATHS, JSON.writeValueAsString(several(options).stream().map(qualify).toList()));
      }
      return options.with(Options.of(qualified));
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private static List<String> several(Options options) throws IOException {
    String paths = options.get(PATHS);
    return paths == null ? List.of() : List.of(JSON.readValue(paths, String[].class));
  }

  /** Returns every place that a source may mean by its options {@code path} and {@code paths}. */
  public static List<Path> of(SourceCall source) throws IOException {
    return meanings(source).stream().flatMap(List::stream).toList();
  }

  /** Returns those places for each of its locations. */
  static List<List<Path>> meanings(SourceCall source) throws IOException {
    Options options = source.located();
    List<String> locations = new ArrayList<>(several(options));
    Stream.ofNullable(options.get(Provider.PATH)).forEach(locations::add);
    List<List<Path>> places = new ArrayList<>();
    for (String location : locations) {
      places.add(expand(location, source));
    }
    return places;
  }

  /** Returns all that a library may take a location for: a path, an escaped URI or a glob. */
  private static List<Path> expand(String location, SourceCall source) throws IOException {
    Configuration hadoop = source.hadoop();
    List<Path> meanings = new ArrayList<>();
    FileSystem local = FileSystem.get(FsConstants.LOCAL_FS_URI, hadoop);
    try {
      var given = new Path(location);
      String scheme = given.toUri().getScheme();
      if (!isLocal(scheme)) {
        meanings.add(given);
        if (SparkUtils.isGlob(given) && source.capabilities().contains(Capability.HOST_FILES)) {
          meanings.addAll(matches(given.getFileSystem(hadoop), given));
        }
        return meanings;
      }
      Path path = local.makeQualified(given);
      meanings.add(path);
      if (scheme != null && location.contains("%")) {
        meanings.add(new Path(URI.create(location)));
      }
    } catch (IllegalArgumentException notSuchALocation) {
      // A source may mean anything by its path.
    }
    for (Path meaning : List.copyOf(meanings)) {
      if (isLocal(meaning.toUri().getScheme()) && !local.exists(meaning)) {
        meanings.addAll(matches(local, meaning));
      }
    }
    return meanings;
  }

  private static List<Path> matches(FileSystem system, Path glob) throws IOException {
    // Hadoop's globs do not descend to any depth, so all that is below counts.
    FileStatus[] matches =
        system.globStatus(new Path(glob.toString().replaceFirst("\\*\\*.*", "*")));
    return matches == null ? List.of() : Stream.of(matches).map(FileStatus::getPath).toList();
  }
}
