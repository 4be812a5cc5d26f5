package dev.nativesource.internal.files;

import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The names of files as libraries get them: absolute local paths, and locations. */
public final class Locations {
  /** One letter is a drive. */
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]++:");

  /** A secret key may have slashes, so only digits after the colon are taken for a port. */
  private static final Pattern PASSWORD =
      Pattern.compile("[^/]*+//[^/:\\[]*+:(?!\\d*+(?:/|$))[^@]*+@");

  private Locations() {}

  /** Returns whether a name is for the host to open. */
  public static boolean isLocation(String name) {
    return SCHEME.matcher(name).lookingAt();
  }

  public static String of(Path file) {
    if (file.getFileSystem().equals(FileSystems.getDefault())) {
      return file.toAbsolutePath().toString();
    }
    URI uri = file.toUri();
    return uri.getScheme() + ":" + uri.getSchemeSpecificPart();
  }

  /**
   * Takes a location, a {@code file:} URI or a local path.
   *
   * @throws IllegalArgumentException if it holds a password, or is a bad URI
   */
  public static String of(String name) {
    if (name.regionMatches(true, 0, "file:", 0, "file:".length())) {
      return of(Path.of(URI.create(name.replace(" ", "%20"))));
    }
    if (hasPassword(name)) {
      throw new IllegalArgumentException(redact(name) + " has a password in it");
    }
    return isLocation(name) ? name : of(Path.of(name));
  }

  static boolean hasPassword(String name) {
    return isLocation(name) && PASSWORD.matcher(name).lookingAt();
  }

  static String redact(String name) {
    return hasPassword(name)
        ? name.substring(0, name.indexOf("//")) + "//***" + name.substring(name.lastIndexOf('@'))
        : name;
  }
}
