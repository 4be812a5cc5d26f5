package dev.nativesource.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.testlibrary.ChildJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

/** The jar for Flink's {@code lib/}, in which Netty, Jackson and protobuf have other names. */
class BundleIT {
  @Test
  void readsABatchWithOnlySlf4jBesideIt() throws Exception {
    List<String> classPath =
        List.of(System.getProperty("bundle"), home(Logger.class), home(PrintIds.class));
    String output =
        new ChildJvm()
            .withClassPath(classPath)
            .run(PrintIds.class, List.of(Samples.RUST.toString()));
    assertThat(output).isEqualTo("[0, 1, 2]");
  }

  private static String home(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  public static final class PrintIds {
    private PrintIds() {}

    public static void main(String[] directories) throws IOException {
      var options = Map.of("end", "3", "partitions", "1");
      try (var source =
              new NativeTable("rust_range", options, List.of(directories), List.of()).open();
          var allocator = new RootAllocator();
          var batches = source.scan().read(allocator)) {
        batches.loadNextBatch();
        System.out.println(batches.getVectorSchemaRoot().getVector("id"));
      }
    }
  }
}
