package dev.nativesource.samples;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.NativeSource;
import java.io.IOException;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Prints up to 100 trips with a fare above 10, from the Parquet file that it is given. */
public final class ReadTrips {
  private ReadTrips() {}

  public static void main(String[] args) throws IOException {
    // The source comes first: if a JVM flag is missing, it says which, and the allocator does not.
    try (var source = NativeSource.open("native_parquet", Map.of("path", args[0]));
        var allocator = new RootAllocator();
        ArrowReader batches =
            source
                .scan()
                .where(column("fare").greaterThan(10.0))
                .select("id", "fare")
                .limit(100)
                .read(allocator)) {
      while (batches.loadNextBatch()) {
        VectorSchemaRoot batch = batches.getVectorSchemaRoot();
        System.out.print(batch.contentToTSVString());
      }
    }
  }
}
