package dev.nativesource.testlibrary;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * The program of a {@link ChildJvm}. It prints a row count, or the code and message of a failure.
 */
public final class ChildMain {
  private ChildMain() {}

  /** Takes {@code partition FILE}, {@code installed NAME} or {@code library FILE [KEY VALUE]}. */
  public static void main(String[] arguments) throws IOException {
    try {
      System.out.println(rows(arguments) + " rows");
    } catch (NativeSourceException e) {
      System.out.println(e.code() + ": " + e.getMessage());
    }
  }

  private static long rows(String[] arguments) throws IOException {
    if (arguments[0].equals("partition")) {
      Partition partition = Partition.fromBytes(Files.readAllBytes(Path.of(arguments[1])));
      try (var allocator = new RootAllocator()) {
        return count(partition.open(allocator));
      }
    }
    Map<String, String> options = new HashMap<>(Map.of("shape", "mixed16"));
    if (arguments.length > 2) {
      options.put(arguments[2], arguments[3]);
    }
    try (NativeSource source =
            arguments[0].equals("installed")
                ? NativeSource.open(arguments[1], options)
                : NativeSource.open("any", options, Discovery.ofLibrary(Path.of(arguments[1])));
        var allocator = new RootAllocator()) {
      return count(source.scan().read(allocator));
    }
  }

  private static long count(ArrowReader reader) throws IOException {
    try (reader) {
      long rows = 0;
      while (reader.loadNextBatch()) {
        rows += reader.getVectorSchemaRoot().getRowCount();
      }
      return rows;
    }
  }
}
