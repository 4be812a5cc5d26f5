package dev.nativesource.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipException;

/**
 * Reads local zips, at {@code jar:file:/data.zip!/name}. It opens file systems of its own, so it
 * never sees an old version of a zip, and never closes one that the application has opened.
 */
final class ZipFileIO implements FileIO {
  static final String SCHEME = "jar";
  static final ZipFileIO INSTANCE = new ZipFileIO();

  private static final Pattern ARCHIVE =
      Pattern.compile("(?is)jar:file:(?://(?:localhost)?)?+(/.*?)!(?=/|\\z)");

  private final Lingering<FileSystem> open = new Lingering<>();

  private ZipFileIO() {}

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    Optional<Archive> found = Archive.of(location);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Archive archive = found.get();
    try (var zip = open.lease(archive, archive::open)) {
      return archive.entries(zip.value()).status(location).map(archive::stamp);
    }
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    Optional<Archive> found = Archive.of(directory);
    if (found.isEmpty()) {
      return List.of();
    }
    Archive archive = found.get();
    try (var zip = open.lease(archive, archive::open)) {
      List<FileStatus> entries = archive.entries(zip.value()).list(directory, recursive);
      return entries.stream().map(archive::stamp).toList();
    }
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    String location = file.location();
    Archive archive = Archive.of(location).orElseThrow(() -> new NoSuchFileException(location));
    var zip = open.lease(archive, archive::open);
    try {
      NioFileIO entries = archive.entries(zip.value());
      InputFile entry =
          entries.open(
              entries
                  .status(location)
                  .filter(status -> archive.stamp(status).equals(file))
                  .orElseThrow(CheckedInput::changed));
      return new InputFile() {
        @Override
        public void read(List<Range> ranges) throws IOException {
          entry.read(ranges);
          if (!Archive.of(location).equals(Optional.of(archive))) {
            throw CheckedInput.changed();
          }
        }

        @Override
        public void close() throws IOException {
          try (zip) {
            entry.close();
          }
        }
      };
    } catch (IOException | RuntimeException | Error e) {
      zip.close();
      throw e;
    }
  }

  /**
   * One version of a zip.
   *
   * @param root the location of its top directory
   * @param version the same on every machine
   * @param identity tells a replacement of the same size and time, on this machine
   */
  private record Archive(String root, Path file, String version, String identity) {
    static Optional<Archive> of(String location) throws IOException {
      Matcher start = ARCHIVE.matcher(location);
      if (!start.lookingAt()) {
        throw new NoSuchFileException(
            location, null, "a location in a zip looks like jar:file:/data.zip!/sales");
      }
      // Path.toUri escapes the zip's name, and people do not.
      for (String name : List.of(unescape(start.group(1)), start.group(1))) {
        Path file = Path.of(name);
        if (!Files.notExists(file)) {
          var found = Files.readAttributes(file, BasicFileAttributes.class);
          String version = found.size() + " " + found.lastModifiedTime();
          return Optional.of(
              new Archive(start.group(), file, version, String.valueOf(found.fileKey())));
        }
      }
      return Optional.empty();
    }

    private static String unescape(String name) {
      return URLDecoder.decode(
          name.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }

    FileSystem open() throws IOException {
      try {
        return Providers.find(SCHEME).newFileSystem(file, Map.of());
      } catch (UnsupportedOperationException e) {
        throw new ZipException(file + " is not a zip");
      }
    }

    NioFileIO entries(FileSystem zip) {
      return NioFileIO.under(root, zip.getPath("/"));
    }

    /** An entry is at other offsets in another version of its zip, even with the same bytes. */
    FileStatus stamp(FileStatus entry) {
      return entry.isDirectory()
          ? entry
          : FileStatus.ofFile(entry.location(), entry.size(), entry.version() + version);
    }
  }
}
