package dev.nativesource.spark.hadoop;

import static java.util.Objects.requireNonNull;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.SparkUtils;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.jspecify.annotations.Nullable;

/** The file systems of a configuration, for the user of the thread that makes it. Thread-safe. */
public final class HadoopFileIO implements FileIO {
  /** Spark copies its settings and a query's options into the configuration. */
  private static final String STALL_TIMEOUT = "spark.sql.dataSource.native.stallTimeout";

  private interface Call<T> {
    T on(FileSystem system, Path path) throws IOException;
  }

  private final User user = User.current();
  private final Configuration hadoop;
  private final Duration stallTimeout;

  /** Hadoop's own cache may be turned off. Guarded by itself. */
  private final Map<URI, FileSystem> systems = new HashMap<>();

  /** The files whose versions are settled, by location. */
  private final Map<String, FileStatus> expected = new ConcurrentHashMap<>();

  public HadoopFileIO(Configuration hadoop) {
    this.hadoop = hadoop;
    String time = hadoop.getTrimmed(STALL_TIMEOUT);
    stallTimeout = time == null ? FileIO.super.stallTimeout() : parseStallTimeout(time);
  }

  private static Duration parseStallTimeout(String time) {
    if (!time.matches("[1-9]\\d{0,8}(ms|s|m|min|h)?")) {
      throw NativeSparkException.raise(
          "Expected a time such as 90s or 5m as " + STALL_TIMEOUT + " but found " + time);
    }
    return SparkUtils.duration(time);
  }

  /**
   * Has a library read a file as Spark has listed it, or fail. An ETag takes no request.
   *
   * @param version one of {@link Versions}, or null if any with that size will do
   */
  public void expect(String location, long size, @Nullable String version) throws IOException {
    if (version == null || !Versions.isEtag(version)) {
      var current = call(location, FileSystem::getFileStatus);
      if (!Versions.matches(current, size, version == null ? Versions.of(current) : version)) {
        throw new ChangedFileException(location);
      }
      version = Versions.of(current);
    }
    expected.put(location, FileStatus.ofFile(location, size, version));
  }

  /** Does so for a file whose listing has an ETag. */
  public void expectEtag(org.apache.hadoop.fs.FileStatus listed) {
    if (Versions.isEtag(Versions.of(listed))) {
      String location = listed.getPath().toString();
      expected.put(location, describe(location, listed));
    }
  }

  @Override
  public Optional<FileStatus> status(String location) throws IOException {
    FileStatus known = expected.get(location);
    if (known != null) {
      return Optional.of(known);
    }
    try {
      return Optional.of(describe(location, call(location, FileSystem::getFileStatus)));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    }
  }

  private static FileStatus describe(String location, org.apache.hadoop.fs.FileStatus entry) {
    return entry.isDirectory()
        ? FileStatus.ofDirectory(location)
        : FileStatus.ofFile(location, entry.getLen(), Versions.of(entry));
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    return call(directory, (system, path) -> list(system, path, directory, recursive));
  }

  private static List<FileStatus> list(
      FileSystem system, Path path, String location, boolean recursive) throws IOException {
    String prefix = FileStatus.asParent(path.toUri().getPath());
    List<FileStatus> found = new ArrayList<>();
    try {
      RemoteIterator<? extends org.apache.hadoop.fs.FileStatus> entries =
          recursive ? system.listFiles(path, true) : system.listStatusIterator(path);
      while (entries.hasNext()) {
        var entry = entries.next();
        String name = entry.getPath().toUri().getPath();
        if (name.startsWith(prefix)) {
          found.add(
              describe(FileStatus.asParent(location) + name.substring(prefix.length()), entry));
        } else if (!FileStatus.asParent(name).equals(prefix)) {
          throw new IOException("the file system lists " + entry.getPath() + " as part of it");
        }
      }
    } catch (FileNotFoundException missing) {
      // If only something inside has gone, the rest is yet to be listed.
      if (!found.isEmpty() || (recursive && system.exists(path))) {
        throw new IOException("it changed while it was listed", missing);
      }
    }
    return found;
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    return call(file.location(), (system, path) -> HadoopInputFile.open(user, system, path, file));
  }

  @Override
  public OutputFile create(String location) throws IOException {
    return call(location, (system, path) -> HadoopOutputFile.create(user, system, path));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    Path target = path(to);
    call(
        from,
        (system, source) -> {
          system.mkdirs(requireNonNull(target.getParent()));
          // The plain call would move the source into a directory that is in its way.
          if (system instanceof DistributedFileSystem hdfs) {
            hdfs.rename(source, target, Options.Rename.NONE);
          } else if (system.exists(target)) {
            throw new FileAlreadyExistsException(to);
          } else if (!system.rename(source, target)) {
            throw system.exists(source)
                ? new IOException("the file system refused to move it to " + to)
                : new NoSuchFileException(from);
          }
          return true;
        });
  }

  @Override
  public void delete(String location) throws IOException {
    if (!call(location, (system, path) -> system.delete(path, true) || !system.exists(path))) {
      throw new IOException("the file system refused");
    }
  }

  /** Hadoop has no capability that says so. */
  @Override
  public boolean hasAtomicRename(String location) throws IOException {
    return call(location, (system, path) -> system instanceof DistributedFileSystem);
  }

  @Override
  public boolean hasAtomicCreate(String location) throws IOException {
    return call(location, HadoopOutputFile::isAtomic);
  }

  @Override
  public Duration stallTimeout() {
    return stallTimeout;
  }

  private <T> T call(String location, Call<T> call) throws IOException {
    Path path = path(location);
    return user.get(location, () -> call.on(system(path), path));
  }

  /** Hadoop would take a bare {@code s3a://bucket} for the user's home in that bucket. */
  private static Path path(String location) {
    var path = new Path(location);
    return path.toUri().getPath().isEmpty() ? new Path(location + "/") : path;
  }

  private FileSystem system(Path path) throws IOException {
    URI root = path.toUri().resolve("/");
    synchronized (systems) {
      FileSystem system = systems.get(root);
      if (system == null) {
        system = path.getFileSystem(hadoop);
        systems.put(root, system);
      }
      return system;
    }
  }
}
