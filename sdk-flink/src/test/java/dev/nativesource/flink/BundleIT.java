package dev.nativesource.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.ChildMain;
import dev.nativesource.testlibrary.Javas;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** The jar for Flink's {@code lib/}, in which Netty, Jackson and protobuf have other names. */
class BundleIT {
  @Test
  void readsABatchWithOnlySlf4jBesideIt() throws Exception {
    assertThat(runWithBundle(new ChildJvm(), PrintIds.class, Samples.RUST.toString()).lines())
        .containsExactly("[0, 1, 2]", "through JNA: false");
  }

  @Test
  void readsABatchInProcessOnJava17() throws Exception {
    String library = TestLibrary.file().toString();
    assertThat(runWithBundle(new ChildJvm().onJava(17), ChildMain.class, "library", library))
        .isEqualTo("8192 rows");
  }

  private static String runWithBundle(ChildJvm jvm, Class<?> program, String... arguments)
      throws Exception {
    return jvm.withClassPath(
            List.of(System.getProperty("bundle"), home(Logger.class), home(program)))
        .run(program, List.of(arguments));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theOperatorsIsolationHoldsWhateverAQuerySays(@TempDir Path directory) throws Exception {
    Files.writeString(
        directory.resolve("config.yaml"),
        """
        nativesource:
          isolated: true
          worker:
            java-home: %s
            grace-time: 5 s
        """
            .formatted(Javas.home(17)));
    List<String> classPath =
        new ArrayList<>(List.of(System.getProperty("bundle"), home(IsolatedJob.class)));
    ChildJvm.classPath().stream()
        .filter(entry -> !entry.matches(".*(/target/|/arrow/|/io/netty/|/protobuf/).*"))
        .forEach(classPath::add);
    Path out = directory.resolve("out");

    String output =
        new ChildJvm()
            .withClassPath(classPath)
            .withVariable("FLINK_CONF_DIR", directory.toString())
            .withFlag("-Drepository.root=" + System.getProperty("repository.root"))
            .run(IsolatedJob.class, List.of(out.toString()));

    assertThat(output.lines()).containsExactly("in Flink: false", "in a worker: true");
    assertThat(Samples.ids(out)).containsExactly(97L, 98L, 99L);
  }

  private static String home(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  public static final class PrintIds {
    private PrintIds() {}

    public static void main(String[] directories) throws IOException {
      var options = Map.of("end", "3", "partitions", "1");
      var discovery = Discovery.standard().withDirectories(List.of(Path.of(directories[0])));
      try (var source = NativeSource.open("rust_range", options, discovery);
          var allocator = new RootAllocator();
          var batches = source.scan().read(allocator)) {
        batches.loadNextBatch();
        System.out.println(batches.getVectorSchemaRoot().getVector("id"));
        System.out.println("through JNA: " + Boolean.getBoolean("jna.loaded"));
      }
    }
  }
}
