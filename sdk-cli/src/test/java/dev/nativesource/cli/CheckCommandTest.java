package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
  @TempDir Path directory;

  @Test
  void printsATableOfTheChosenChecksAndTheirBasis() {
    assertThat(
            Run.of(
                    "check",
                    "rust_range",
                    "-o",
                    "end=5000",
                    "--sample",
                    10,
                    "--only",
                    "batches,file-writes")
                .lines())
        .containsExactly(
            "check              result   detail",
            "-----------------  -------  ------",
            "symbols            passed   all six functions",
            "abi-version        passed   version 1",
            "open               passed   batch read, micro batch read",
            "schema             passed   1 readable column",
            "batches            passed   the first 1,000 rows",
            "scratch            skipped  no scratch destination was named",
            "file-writes        skipped  no scratch destination was named",
            "",
            "5 passed, 0 failed, 2 skipped");
  }

  @Test
  void checksASourceAtALocation() throws IOException {
    Path zip = directory.resolve("data.zip");
    try (var entries = FileSystems.newFileSystem(zip, Map.of("create", true))) {
      Path trips = Path.of(System.getProperty("repository.root"), "samples/data/trips.parquet");
      Files.copy(trips, entries.getPath("trips.parquet"));
    }
    String location = "jar:file:" + zip + "!/trips.parquet";

    assertThat(
            Run.of("check", "native_parquet", location, "--only", "extensions,version-1-host")
                .lines())
        .anyMatch(line -> line.matches("extensions +passed.*"))
        .anyMatch(line -> line.matches("version-1-host +skipped.*locations"));
  }

  @Test
  void aFailureShowsItsRequestAndTheLibrarysTextStaysText() {
    Run run = Run.of("check", "rust_range", "-o", "a\033[0m\nb=1", "--only", "schema");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out())
        .contains("open               FAILED   open DataSource: ")
        .contains("a\\u001b[0m\n" + " ".repeat(28) + "| b")
        .contains("request: open the source\nschema             skipped  open failed\n")
        .endsWith("2 passed, 1 failed, 1 skipped\n")
        .doesNotContain("\033");
  }

  @Test
  void writesToTheScratchDestinationAndThenRefusesIt() throws IOException {
    Object[] arguments = {"check", "cpp_jsonl", "--scratch", directory, "--only", "append"};

    assertThat(Run.of(arguments).lines()).last().isEqualTo("4 passed, 0 failed, 0 skipped");
    String manifest = Files.readString(directory.resolve("_manifest.json"));

    assertThat(Run.of(arguments).error()).contains(directory + " holds data");
    assertThat(directory.resolve("_manifest.json")).hasContent(manifest);
  }

  @Test
  void takesTheColumnsFromTheCommandLine() {
    assertThat(checkRangeAs("id=BIGINT").out()).contains("batches            passed   all 5 rows");
    assertThat(checkRangeAs("id=decimal(1, 1)").out()).contains("batches            FAILED");
    assertThat(checkRangeAs("id=long").err()).contains("or array<string> but found long");
    assertThat(checkRangeAs("id").err()).contains("expected NAME=TYPE but found id");
  }

  private static Run checkRangeAs(String column) {
    return Run.of("check", "rust_range", "-o", "end=5", "--column", column, "--only", "batches");
  }
}
