package dev.nativesource.io;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads through the file systems that the providers of java.nio have open. */
final class NioFileIO implements FileIO {
  static final NioFileIO INSTANCE = new NioFileIO();

  private static final int PIECE_BYTES = 64 << 10;

  private NioFileIO() {}

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    try {
      var found = Files.readAttributes(path(location), BasicFileAttributes.class);
      return Optional.of(
          found.isDirectory()
              ? FileStatus.ofDirectory(location)
              : FileStatus.ofFile(location, found.size(), found.lastModifiedTime().toString()));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    List<Path> children;
    try (Stream<Path> entries = Files.list(path(directory))) {
      children = entries.toList();
    } catch (NoSuchFileException missing) {
      return List.of();
    }
    List<FileStatus> found = new ArrayList<>();
    for (Path child : children) {
      String location = directory + (directory.endsWith("/") ? "" : "/") + child.getFileName();
      Optional<FileStatus> status = status(location);
      if (recursive && status.filter(FileStatus::isDirectory).isPresent()) {
        found.addAll(list(location, true));
      } else {
        status.ifPresent(found::add);
      }
    }
    return found;
  }

  @Override
  public InputFile open(FileStatus file) {
    return new InputFile() {
      @Override
      public void read(List<Range> ranges) throws IOException {
        try (SeekableByteChannel channel = Files.newByteChannel(path(file.location()))) {
          for (Range range : ranges) {
            copy(channel.position(range.offset()), range);
          }
        }
        if (!status(file.location()).equals(Optional.of(file))) {
          throw new IOException("it has changed");
        }
      }

      @Override
      public void close() {}
    };
  }

  private static void copy(SeekableByteChannel channel, InputFile.Range range) throws IOException {
    ByteBuffer piece = ByteBuffer.allocate(Math.min(range.length(), PIECE_BYTES));
    int left = range.length();
    while (left > 0 && channel.read(piece.clear().limit(Math.min(left, PIECE_BYTES))) >= 0) {
      left -= range.target().write(piece.flip());
    }
  }

  private static Path path(String location) throws IOException {
    int colon = location.indexOf(':');
    try {
      return Path.of(new URI(location.substring(0, colon), location.substring(colon + 1), null));
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }
}
