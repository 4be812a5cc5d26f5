package dev.nativesource.spark.version;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The classes are compiled against the newest Spark of their line, and Maven fetches the oldest.
 */
class LinkageTest {
  private static final String REPLACED =
      "(spark-(sql|sql-api|catalyst|core|unsafe|common-utils.*)_|hadoop-client-api).*";

  @Test
  void everythingLinksOnTheOldestSparkButWhatIsMarkedForLaterOnes() throws Exception {
    Path classes =
        Path.of(Bundle.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<Path> jars = new ArrayList<>();
    try (Stream<Path> oldest = Files.list(classes.resolveSibling("oldest-spark"))) {
      oldest.forEach(jars::add);
    }
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(Path::of)
        .filter(jar -> !jar.getFileName().toString().matches(REPLACED))
        .forEach(jars::add);

    assertThat(Linkage.problems(classes, Bundle.SCALA.equals("2.12") ? "3.5" : "4.0", jars))
        .isEmpty();
    assertThat(Linkage.problems(classes, "9.9", jars))
        .anyMatch(problem -> problem.matches(".*(GeometryType|closeIfFreeable).*"));
  }
}
