import dev.nativesource.NativeSource;
import java.io.IOException;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;

public class PrintIds {
  public static void main(String[] arguments) throws IOException {
    try (var source = NativeSource.open("rust_range", Map.of("start", "5", "end", "8"));
        var allocator = new RootAllocator();
        var batches = source.scan().read(allocator)) {
      while (batches.loadNextBatch()) {
        System.out.println("ids: " + batches.getVectorSchemaRoot().getVector("id"));
      }
    }
  }
}
