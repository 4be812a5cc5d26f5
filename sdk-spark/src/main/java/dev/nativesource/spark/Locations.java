package dev.nativesource.spark;

import java.net.URI;
import org.apache.hadoop.fs.Path;

/** Reads locations as Hadoop writes them: like URIs, but with nothing escaped. */
final class Locations {
  private Locations() {}

  /** Turns a {@code file:} location into a path, in which nobody takes {@code %} for an escape. */
  static String plain(String location) {
    if (!location.startsWith("file:/")) {
      return location;
    }
    URI uri = new Path(location).toUri();
    return uri.getAuthority() == null ? uri.getPath() : location;
  }
}
