package dev.nativesource.samples;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.NativeSource;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;

/** Prints the trips with a fare above 10, from the Parquet file that it is given. */
public final class ReadTrips {
  record Trip(long id, Instant pickup, double fare) {}

  private ReadTrips() {}

  public static void main(String[] args) {
    try (var source = NativeSource.open("native_parquet", Map.of("path", args[0]));
        Stream<Trip> trips =
            source.scan().where(column("fare").greaterThan(10.0)).records(Trip.class)) {
      trips.forEach(System.out::println);
    }
  }
}
