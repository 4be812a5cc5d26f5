package dev.nativesource.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Files that have a {@link Path}. No provider says whether a move is exclusive, so none counts. */
final class NioFileIO implements FileIO {
  private static final int PIECE_BYTES = 64 << 10;

  private final Locator locator;

  interface Locator {
    Path path(String location) throws IOException;
  }

  NioFileIO(Locator locator) {
    this.locator = locator;
  }

  /** Returns the files under a directory, whose location is the root. */
  static NioFileIO under(String root, Path directory) {
    return new NioFileIO(
        location -> {
          Path path = directory;
          for (String name : location.substring(root.length()).split("/", -1)) {
            path = path.resolve(name);
          }
          return path;
        });
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    Path path = locator.path(location);
    return ZipEntries.shielded(path, () -> status(location, path));
  }

  private static Optional<FileStatus> status(String location, Path path) throws IOException {
    try {
      var found = Files.readAttributes(path, BasicFileAttributes.class);
      if (found.isDirectory()) {
        return Optional.of(FileStatus.ofDirectory(location));
      }
      Object key = ZipEntries.isEntry(path) ? ZipEntries.crc(path) : found.fileKey();
      // The key of an object is often its ETag. Other kinds of key have no stable text.
      String tag = key instanceof CharSequence || key instanceof Number ? key + " " : "";
      // An entry's time depends on the reader's zone.
      String time = ZipEntries.isEntry(path) ? "" : found.lastModifiedTime().toString();
      return Optional.of(FileStatus.ofFile(location, found.size(), tag + time));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    Path path = locator.path(directory);
    List<FileStatus> found = new ArrayList<>();
    return ZipEntries.shielded(path, () -> list(directory, path, recursive, found));
  }

  private static List<FileStatus> list(
      String directory, Path path, boolean recursive, List<FileStatus> found) throws IOException {
    for (Path child : children(path)) {
      String location = FileStatus.asParent(directory) + name(child);
      Optional<FileStatus> status = status(location, child);
      if (recursive && status.filter(FileStatus::isDirectory).isPresent()) {
        list(location, child, true, found);
      } else {
        status.ifPresent(found::add);
      }
    }
    return found;
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    Path path = locator.path(file.location());
    InputFile bytes;
    if (ZipEntries.isEntry(path)) {
      CheckedInput.check(this, file);
      bytes = ZipEntries.open(path, file.size());
    } else {
      bytes = new Channels(path);
    }
    return new CheckedInput(bytes, this, file);
  }

  @Override
  public OutputFile create(String location) throws IOException {
    Path path = locator.path(location);
    return ZipEntries.shielded(path, () -> new NioOutput(withParents(path)));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    move(locator.path(from), withParents(locator.path(to)));
  }

  /** Zips and object stores move a directory without what is in it. */
  private static void move(Path from, Path to) throws IOException {
    if (!Files.isDirectory(from, LinkOption.NOFOLLOW_LINKS)) {
      Files.move(from, to);
      return;
    }
    List<Path> children = children(from);
    Files.createDirectory(to);
    for (Path child : children) {
      move(child, to.resolve(name(child)));
    }
    Files.deleteIfExists(from);
  }

  @Override
  public void delete(String location) throws IOException {
    delete(locator.path(location));
  }

  private static void delete(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path child : children(path)) {
        delete(child);
      }
    }
    Files.deleteIfExists(path);
  }

  @Override
  public boolean hasAtomicCreate(String location) throws IOException {
    return !locator.path(location).getFileSystem().isReadOnly();
  }

  /** Copies a range from a channel that is at its start. */
  static void copy(ReadableByteChannel channel, InputFile.Range range) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(Math.min(range.length(), PIECE_BYTES));
    int left = range.length();
    while (left > 0 && channel.read(piece.clear().limit(Math.min(left, PIECE_BYTES))) >= 0) {
      left -= range.target().write(piece.flip());
    }
  }

  private static List<Path> children(Path directory) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      entries.forEach(children::add);
    } catch (NoSuchFileException | NotDirectoryException none) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    return children;
  }

  /** Object stores end the name of a directory with a slash. */
  private static String name(Path path) {
    return String.valueOf(path.getFileName()).replace("/", "");
  }

  private static Path withParents(Path path) throws IOException {
    Path parent = path.getParent();
    if (parent != null && !Files.isDirectory(parent)) {
      Files.createDirectories(parent);
    }
    return path;
  }

  /** Has a channel for each read, so that reads may overlap, and an interrupt ends only one. */
  private record Channels(Path path) implements InputFile {
    @Override
    public void read(List<Range> ranges) throws IOException {
      try (SeekableByteChannel channel = Files.newByteChannel(path)) {
        for (Range range : ranges) {
          copy(channel.position(range.offset()), range);
        }
      }
    }

    @Override
    public void close() {}
  }
}
