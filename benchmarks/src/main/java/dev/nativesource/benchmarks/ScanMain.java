package dev.nativesource.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.NativeSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Scans lineitem on two threads for each line of its input, and answers as the native drain does.
 * With the classes that it uses, it must compile as Java 17.
 */
public final class ScanMain {
  private ScanMain() {}

  public static void main(String[] arguments) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    while (requests.readLine() != null) {
      long start = System.nanoTime();
      List<Long> answer = scan();
      System.out.println(System.nanoTime() - start + " " + answer.get(0) + " " + answer.get(1));
    }
  }

  private static List<Long> scan() throws IOException {
    Map<String, String> options = Map.of("path", Workspace.LINEITEM.toString());
    try (var source = NativeSource.open("native_parquet", options, Workspace.SAMPLES);
        var allocator = new RootAllocator();
        ArrowReader reader = source.scan().parallelism(2).read(allocator)) {
      return Checksums.ofFirstColumn(reader);
    }
  }
}
