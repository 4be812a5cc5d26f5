package dev.nativesource.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsConstants;
import org.apache.hadoop.fs.Path;

/** Reads locations. Hadoop writes them like URIs, but with nothing escaped. */
public final class Locations {
  private Locations() {}

  /** Turns a {@code file:} location into a path, in which nobody takes {@code %} for an escape. */
  static String plain(String location) {
    if (!location.startsWith("file:/")) {
      return location;
    }
    URI uri = new Path(location).toUri();
    return uri.getAuthority() == null ? uri.getPath() : location;
  }

  /** Returns every place that a source may mean by its options {@code path} and {@code paths}. */
  public static List<Path> of(SourceCall source, Configuration hadoop) throws IOException {
    String paths = source.option("paths");
    String[] several =
        paths == null ? new String[0] : new ObjectMapper().readValue(paths, String[].class);
    List<String> locations = new ArrayList<>(List.of(several));
    Stream.ofNullable(source.option("path")).forEach(locations::add);
    List<Path> places = new ArrayList<>();
    for (String location : locations) {
      places.addAll(expand(location, hadoop));
    }
    return places;
  }

  /** Returns all that a library may take a location for: a path, an escaped URI or a glob. */
  private static List<Path> expand(String location, Configuration hadoop) throws IOException {
    List<Path> meanings = new ArrayList<>();
    FileSystem local = FileSystem.get(FsConstants.LOCAL_FS_URI, hadoop);
    try {
      var given = new Path(location);
      String scheme = given.toUri().getScheme();
      if (scheme != null && !scheme.equalsIgnoreCase("file")) {
        return List.of(given);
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
      if (!local.exists(meaning)) {
        // Hadoop's globs do not descend to any depth, so all that is below counts.
        var pattern = new Path(meaning.toString().replaceFirst("\\*\\*.*", "*"));
        for (FileStatus match :
            Objects.requireNonNullElse(local.globStatus(pattern), new FileStatus[0])) {
          meanings.add(match.getPath());
        }
      }
    }
    return meanings;
  }
}
