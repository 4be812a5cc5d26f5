package dev.nativesource.internal.files;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class FileSessionTest {
  private static final class BareNames implements FileIO {
    @Override
    public Optional<FileStatus> status(String location) {
      return Optional.of(FileStatus.ofDirectory(location));
    }

    @Override
    public List<FileStatus> list(String directory, boolean recursive) {
      return List.of(FileStatus.ofFile("a.parquet", 1, "v1"));
    }

    @Override
    public InputFile open(FileStatus file) throws NoSuchFileException {
      throw new NoSuchFileException(file.location());
    }
  }

  @Test
  void aListingOfBareNamesIsRefused() {
    try (var session = new FileSession(new BareNames(), null, () -> false)) {
      assertThatThrownBy(() -> session.list("my://host/table", true))
          .isInstanceOf(FileFailure.class)
          .hasMessageContainingAll("start with my://host/table/", "a.parquet");
    }
  }
}
