package dev.nativesource.io;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;

/** A file whose store cannot read one version, so that each read is followed by a look at it. */
record CheckedInput(InputFile file, FileIO store, FileStatus version) implements InputFile {
  /** Fails unless a store has this version of a file. */
  static void check(FileIO store, FileStatus file) throws IOException {
    Optional<FileStatus> current = store.status(file.location());
    if (!current.equals(Optional.of(file))) {
      throw current.isEmpty() ? new NoSuchFileException(file.location()) : changed();
    }
  }

  static IOException changed() {
    return new IOException("it has changed since it was listed");
  }

  @Override
  public void read(List<Range> ranges) throws IOException {
    file.read(ranges);
    check(store, version);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
