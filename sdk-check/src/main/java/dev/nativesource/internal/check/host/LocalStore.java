package dev.nativesource.internal.check.host;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This machine's files as a store, under locations such as {@code check://host/tmp/a}. It counts
 * its requests, and can fail one of them. Thread-safe.
 */
public final class LocalStore implements FileIO {
  /** For a store that fails no request. */
  public static final int NONE = -1;

  private final String prefix;
  private final @Nullable Path writable;
  private final int failing;

  /** Part of each version, so that no cache of an earlier run answers in the store's place. */
  private final String run = UUID.randomUUID().toString();

  private final AtomicInteger requests = new AtomicInteger();
  private volatile @Nullable String failed;
  private volatile boolean wasRead;
  private volatile boolean wasWritten;

  /**
   * Makes a store.
   *
   * @param writable the one directory that may change, if any
   * @param failing the number of the request to fail, from 0
   */
  public LocalStore(String authority, @Nullable Path writable, int failing) {
    prefix = "check://" + authority;
    this.writable = writable == null ? null : writable.toAbsolutePath().normalize();
    this.failing = failing;
  }

  public String locate(Path path) {
    return prefix + path.toAbsolutePath().normalize();
  }

  public int requests() {
    return requests.get();
  }

  /** Returns words for the request that has failed, such as "a read of a.parquet". */
  public Optional<String> failed() {
    return Optional.ofNullable(failed);
  }

  public boolean wasRead() {
    return wasRead;
  }

  /** Returns whether a file was finished. */
  public boolean wasWritten() {
    return wasWritten;
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    admit("a look-up", location);
    return describe(location, path(location));
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    admit("a listing", directory);
    Path root = path(directory);
    if (!Files.isDirectory(root)) {
      return List.of();
    }
    String above = directory.endsWith("/") ? directory : directory + "/";
    List<FileStatus> found = new ArrayList<>();
    try (Stream<Path> paths =
        recursive ? Files.walk(root, FileVisitOption.FOLLOW_LINKS) : Files.list(root)) {
      for (Path path : paths.toList()) {
        describe(above + root.relativize(path), path)
            .filter(status -> !(recursive && status.isDirectory()))
            .ifPresent(found::add);
      }
    }
    return found;
  }

  private Optional<FileStatus> describe(String location, Path path) {
    try {
      var found = Files.readAttributes(path, BasicFileAttributes.class);
      return Optional.of(
          found.isDirectory()
              ? FileStatus.ofDirectory(location)
              : FileStatus.ofFile(location, found.size(), run + found.lastModifiedTime()));
    } catch (IOException unreachable) {
      return Optional.empty();
    }
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    admit("an open", file.location());
    Path path = path(file.location());
    return new InputFile() {
      // A read that fails gives half its bytes. If its number is odd, it only comes back short.
      @Override
      public void read(List<Range> ranges) throws IOException {
        wasRead = true;
        boolean fails = isFailing("a read", file.location());
        try (FileChannel channel = FileChannel.open(path)) {
          for (Range range : ranges) {
            long end = range.offset() + (fails ? range.length() / 2 : range.length());
            for (long at = range.offset(); at < Math.min(end, channel.size()); ) {
              at += channel.transferTo(at, end - at, range.target());
            }
          }
        }
        if (fails && failing % 2 == 0) {
          throw failure();
        }
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public OutputFile create(String location) throws IOException {
    admit("a create", location);
    Path path = writablePath(location);
    var upload = new ByteArrayOutputStream();
    return new OutputFile() {
      @Override
      public void write(ByteBuffer bytes) throws IOException {
        admit("a write", location);
        Channels.newChannel(upload).write(bytes);
      }

      @Override
      public void finish() throws IOException {
        admit("the finish", location);
        Files.createDirectories(path.getParent());
        Files.write(path, upload.toByteArray());
        wasWritten = true;
      }

      @Override
      public void abort() {}
    };
  }

  @Override
  public void rename(String from, String to) throws IOException {
    admit("a rename", from);
    Path target = writablePath(to);
    Files.createDirectories(target.getParent());
    Files.move(writablePath(from), target);
  }

  @Override
  public void delete(String location) throws IOException {
    Path root = writablePath(location);
    if (Files.exists(root)) {
      try (Stream<Path> paths = Files.walk(root)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  @Override
  public boolean hasAtomicCreate(String location) {
    return true;
  }

  private void admit(String request, String location) throws IOException {
    if (isFailing(request, location)) {
      throw failure();
    }
  }

  private boolean isFailing(String request, String location) {
    boolean fails = requests.getAndIncrement() == failing;
    if (fails) {
      failed = request + " of " + location.substring(location.lastIndexOf('/') + 1);
    }
    return fails;
  }

  private static IOException failure() {
    return new IOException("the checker has failed this request");
  }

  private Path path(String location) throws IOException {
    if (!(location + "/").startsWith(prefix + "/")) {
      throw new NoSuchFileException(location);
    }
    return Path.of("/", location.substring(prefix.length())).normalize();
  }

  private Path writablePath(String location) throws IOException {
    Path path = path(location);
    if (writable == null || !path.startsWith(writable)) {
      throw new AccessDeniedException(location);
    }
    return path;
  }
}
