package dev.nativesource.io;

import static java.util.Objects.requireNonNull;

/**
 * A file or a directory.
 *
 * @param size in bytes
 * @param version text that differs between two contents of a file, such as an ETag or the time of
 *     the last change. It is the same on every machine, and is never empty for a file.
 */
public record FileStatus(String location, boolean isDirectory, long size, String version) {
  public FileStatus {
    requireNonNull(location, "location");
    requireNonNull(version, "version");
  }

  public static FileStatus ofFile(String location, long size, String version) {
    return new FileStatus(location, false, size, version);
  }

  public static FileStatus ofDirectory(String location) {
    return new FileStatus(location, true, 0, "");
  }

  /** Returns what the locations in a directory start with. */
  public static String asParent(String directory) {
    return directory.endsWith("/") ? directory : directory + "/";
  }
}
