package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IsolationTest {
  /** Copies of the libraries, which no other test has loaded. */
  @TempDir Path libraries;

  @TempDir Path out;

  private String isolatedCatalog(Map<String, String> more) throws IOException {
    for (String source : List.of("rust_range", "cpp_jsonl")) {
      Path file = Trino.SAMPLES.require(source).file();
      Files.copy(file, libraries.resolve(file.getFileName()));
    }
    Map<String, String> properties = new HashMap<>(more);
    properties.putIfAbsent("isolated", "true");
    properties.put("library-directories", libraries.toString());
    properties.put("table.numbers.source", "rust_range");
    properties.put("table.numbers.option.end", "100");
    properties.put("table.copied.source", "cpp_jsonl");
    properties.put("table.copied.option.path", out.toString());
    properties.put("table.copied.columns", "id bigint");
    return Trino.catalog(properties) + ".default";
  }

  private boolean hasLibrary(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid(), "maps"))
          .contains(libraries.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void anIsolatedCatalogReadsAndWritesWithoutLoadingALibrary() throws IOException {
    String javaHome = System.getProperty("java.home");
    String schema =
        isolatedCatalog(Map.of("worker.java-home", javaHome, "worker.grace-time", "5s"));
    Trino.rows(
        "INSERT INTO %1$s.copied SELECT id FROM %1$s.numbers WHERE id > 97".formatted(schema));

    assertThat(TestFiles.lines(out)).containsExactly("{\"id\":98}", "{\"id\":99}");
    assertThat(hasLibrary(ProcessHandle.current())).isFalse();
    assertThat(ProcessHandle.current().children()).anyMatch(this::hasLibrary);
    Trino.assertFails("SET SESSION " + schema.replace("default", "isolated") + " = false")
        .hasMessageContaining("does not exist");
  }

  @Test
  void theWorkerRunsOnTheCatalogsJdk() throws IOException {
    String schema = isolatedCatalog(Map.of("worker.java-home", out.toString()));
    Trino.assertFails("SELECT * FROM " + schema + ".numbers").hasMessageContaining(out.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "isolated,yes,true or false",
    "worker.grace-time,5,such as 30s",
    "worker.grace-time,0s,such as 30s"
  })
  void aBadSettingIsRefused(String key, String value, String expected) {
    assertThatThrownBy(() -> isolatedCatalog(Map.of(key, value)))
        .hasMessageContainingAll(key, value, expected);
  }
}
