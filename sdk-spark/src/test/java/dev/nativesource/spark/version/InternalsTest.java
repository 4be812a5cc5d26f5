package dev.nativesource.spark.version;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps what a release of Spark may change without notice in known places. */
class InternalsTest {
  private static final Path MAIN =
      Path.of(System.getProperty("repository.root"), "sdk-spark/src/main");
  private static final Path SHARED = MAIN.resolve("java/dev/nativesource/spark");

  /** Rows are part of the public interfaces of Data Source V2. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          """
          (session|shared)State\\(\\) | org\\.apache\\.spark\\.(
            sql\\.catalyst\\.(?!InternalRow|\\w+\\.(SpecializedGetters|UnsafeRow|UnsafeProjection|ArrayData|MapData);)
            | sql\\.(execution|internal|errors|classic|util\\.SchemaUtils)
            | internal | deploy | util\\.(Utils|Thread|Mutable) | MapOutput)
          """,
          Pattern.COMMENTS);

  @Test
  void onlyTheVersionPackageAndWhatExtendsSparksPlannerUseInternals() throws IOException {
    assertThat(filesWith(INTERNAL))
        // Spark has no public interface for a file format, or for a rule.
        .filteredOn(file -> !file.matches("(version|file|join|replace)/.*"))
        .containsExactlyInAnyOrder(
            "CachedFrames",
            "DefinitionCheck",
            "DistinctConstants",
            "LocatedTable",
            "NameRegistration",
            "NativeCatalog",
            "ScriptFeeders",
            "SourceCatalog",
            "TableRules",
            "UnreadableColumns",
            "UpstreamShuffles",
            "error/FailedReadException",
            "error/FileError",
            "error/NativeSparkException",
            "metric/SparkMetric");
  }

  /** The bundles relocate Arrow, so these would be given classes that are not theirs. */
  @Test
  void nothingHandsArrowToSpark() throws IOException {
    assertThat(filesWith(Pattern.compile("org\\.apache\\.spark\\.[\\w.]*Arrow"))).isEmpty();
  }

  @Test
  void bothLinesHaveTheSameClassesAndAllInTheVersionPackage() throws IOException {
    assertThat(sources(MAIN.resolve("spark3")))
        .containsExactlyElementsOf(sources(MAIN.resolve("spark4")))
        .allMatch(file -> file.startsWith("dev/nativesource/spark/version/"));
  }

  private static List<String> filesWith(Pattern pattern) throws IOException {
    List<String> found = new ArrayList<>();
    for (String file : sources(SHARED)) {
      if (pattern.matcher(Files.readString(SHARED.resolve(file))).find()) {
        found.add(file.replace(".java", ""));
      }
    }
    return found;
  }

  private static List<String> sources(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(Files::isRegularFile)
          .map(file -> root.relativize(file).toString())
          .sorted()
          .toList();
    }
  }
}
