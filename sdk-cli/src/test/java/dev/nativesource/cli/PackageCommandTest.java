package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.Discovery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PackageCommandTest {
  private static final Path LIBRARY = Launcher.discovery().require("rust_range").file();

  @TempDir Path directory;

  @Test
  void aPackageIsWrittenListedAndRead() throws IOException {
    Path file = directory.resolve("range.sparkpkg");
    assertThat(Run.of("package", "rust_range", "--library", LIBRARY, "--output", file).lines())
        .isEmpty();
    assertThat(
            Run.of("read", "rust_range", "--package", file, "-o", "end=1", "--format", "jsonl")
                .lines())
        .containsExactly("{\"id\":0}");

    Files.writeString(directory.resolve("broken.sparkpkg"), "text");
    Run list = Run.of("list", "--package", directory);
    assertThat(list.out()).contains(file.toString());
    assertThat(list.err()).contains("broken.sparkpkg is invalid");
  }

  @Test
  void aSourceIsMarkedAsAFileFormat() {
    Path jar = directory.resolve("a.jar");
    assertThat(
            Run.of("package", "a", "--file-format", "b", "--library", LIBRARY, "--output", jar)
                .error())
        .contains("file format b is not among the package's sources [a]");
    assertThat(
            Run.of("package", "a", "b", "--file-format", "b", "--library", LIBRARY, "--output", jar)
                .lines())
        .isEmpty();

    Discovery packaged = Discovery.standard().withPackages(List.of(jar));
    assertThat(packaged.require("a").isFileFormat()).isFalse();
    assertThat(packaged.require("b").isFileFormat()).isTrue();
  }

  @Test
  void mistakesAreNamedAndLeaveNoFile() {
    Path jar = directory.resolve("a.jar");
    assertThat(Run.of("package", "a", "--library", "linux=" + LIBRARY, "--output", jar).error())
        .contains("no platform linux. Use one of linux-x86_64");
    assertThat(Run.of("package", "a", "--library", "none.so", "--output", jar).error())
        .contains("no library file none.so");
    assertThat(Run.of("package", "a", "--library", LIBRARY, "--output", jar + ".zip").error())
        .contains("ends in .sparkpkg or .jar");
    assertThat(Run.of("list", "--package", jar).error()).contains("no package or directory " + jar);
    assertThat(directory).isEmptyDirectory();
  }
}
