package com.example;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;

/** Uses two sources, and prints what it read and where the libraries ran. */
final class Trips {
  private record Trip(long id, double fare) {}

  /** The arguments are a Parquet file, a directory for a copy, and whether to isolate. */
  static void copy(String[] arguments) throws IOException {
    Discovery discovery = Discovery.standard();
    if (Boolean.parseBoolean(arguments[2])) {
      discovery = discovery.withIsolation(Isolation.inWorker());
    }
    try (var source = NativeSource.open("native_parquet", Map.of("path", arguments[0]), discovery);
        var sink = NativeSource.open("cpp_jsonl", Map.of("path", arguments[1]), discovery)) {
      var scan = source.scan().where(column("fare").greaterThan(10.0));
      try (var trips = scan.records(Trip.class)) {
        System.out.println("sum of ids: " + trips.mapToLong(Trip::id).sum());
      }
      try (var allocator = new RootAllocator();
          var batches = scan.read(allocator)) {
        sink.write(batches, WriteMode.APPEND);
      }
    }
    boolean loaded = Files.readString(Path.of("/proc/self/maps")).contains("libspark_datasource");
    System.out.println("isolated: " + !loaded);
  }
}
