package dev.nativesource.trino.files;

import com.google.common.base.Throwables;
import dev.nativesource.io.DatedInputFile;
import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import io.trino.filesystem.TrinoInput;
import io.trino.filesystem.TrinoInputFile;
import io.trino.spi.TrinoException;
import io.trino.spi.classloader.ThreadContextClassLoader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import software.amazon.awssdk.core.exception.SdkServiceException;

/** S3, as one user of a catalog sees it. */
final class TrinoFileIO implements FileIO {
  /** Trino's reads fill an array, so a longer range takes several requests. */
  private static final int PIECE_BYTES = 8 << 20;

  private interface Call<T> {
    T on(TrinoFileSystem system, Location location) throws IOException;
  }

  private final Optional<TrinoFileSystem> s3;
  private final long partBytes;

  TrinoFileIO(Optional<TrinoFileSystem> s3, long partBytes) {
    this.s3 = s3;
    this.partBytes = partBytes;
  }

  @Override
  public Optional<FileStatus> status(String name) throws IOException {
    return call(
        name,
        (system, location) ->
            switch (file(system, location).orElse(null)) {
              case FileStatus file -> Optional.of(file);
              case null -> system.directoryExists(location).map(_ -> FileStatus.ofDirectory(name));
            });
  }

  private static Optional<FileStatus> file(TrinoFileSystem system, Location location)
      throws IOException {
    if (location.toString().endsWith("/")) {
      return Optional.empty();
    }
    TrinoInputFile file = system.newInputFile(location);
    try {
      return Optional.of(
          DatedInputFile.status(location.toString(), file.length(), file.lastModified()));
    } catch (FileNotFoundException _) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) throws IOException {
    return call(
        FileStatus.asParent(directory), recursive ? Listings::descendants : Listings::children);
  }

  @Override
  public InputFile open(FileStatus file) throws IOException {
    return DatedInputFile.open(
        this,
        file,
        range -> call(file.location(), (system, at) -> fetch(system.newInputFile(at), range)));
  }

  private static boolean fetch(TrinoInputFile file, InputFile.Range range) throws IOException {
    var piece = new byte[Math.min(range.length(), PIECE_BYTES)];
    try (TrinoInput input = file.newInput()) {
      for (int done = 0; done < range.length(); ) {
        int count = Math.min(range.length() - done, piece.length);
        input.readFully(range.offset() + done, piece, 0, count);
        done += range.target().write(ByteBuffer.wrap(piece, 0, count));
      }
    }
    return true;
  }

  @Override
  public OutputFile create(String name) throws IOException {
    return call(name, (system, at) -> new S3Upload(system.newOutputFile(at), partBytes));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    throw new IOException("S3 has no renames");
  }

  @Override
  public void delete(String name) throws IOException {
    call(
        name,
        (system, location) -> {
          if (file(system, location).isPresent()) {
            system.deleteFile(location);
          } else {
            system.deleteDirectory(location);
          }
          return true;
        });
  }

  @Override
  public boolean hasAtomicCreate(String name) throws IOException {
    return call(name, (_, _) -> true);
  }

  private <T> T call(String name, Call<T> call) throws IOException {
    if (!name.matches("(?s)s3[an]?://.*")) {
      throw new IOException("Trino lends libraries only s3://, s3a:// and s3n:// locations");
    }
    TrinoFileSystem system =
        s3.orElseThrow(() -> new IOException("the catalog needs " + Storage.ENABLED + "=true"));
    try (var _ = new ThreadContextClassLoader(TrinoFileIO.class.getClassLoader())) {
      // Trino wants a slash after a bare bucket.
      return call.on(system, Location.of(name.matches("\\w+://[^/]*") ? name + "/" : name));
    } catch (TrinoException | FileNotFoundException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw explained(name, e);
    }
  }

  /** Trino's messages leave the reason to their causes, which SQL users do not get. */
  static IOException explained(String name, Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    String reason = root.getMessage() == null ? root.toString() : root.getMessage();
    IOException explained =
        root instanceof SdkServiceException refusal
                && refusal.statusCode() == HttpURLConnection.HTTP_FORBIDDEN
            ? new AccessDeniedException(name, null, reason)
            : new IOException(reason);
    explained.initCause(failure);
    return explained;
  }
}
