package dev.nativesource.sources;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.SortKey;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The C++ SDK's aggregates and layouts, under the Java host. */
class CppRangeTest {
  private static final Discovery CPP =
      Discovery.standard().withDirectories(List.of(Samples.ROOT.resolve("build/cpp/lib")));

  record Bounds(long count, Long minId, Long maxId) {}

  record Total(long sumId) {}

  private static NativeSource range(long start, long end) {
    return NativeSource.open(
        "cpp_range", Map.of("start", "" + start, "end", "" + end, "partitions", "3"), CPP);
  }

  private static <T extends Record> List<T> read(Scan scan, Class<T> type) {
    try (var records = scan.records(type)) {
      return records.toList();
    }
  }

  private static List<Bounds> bounds(Scan scan) {
    return read(
        scan.aggregate(Aggregate.count(), Aggregate.min("id"), Aggregate.max("id")), Bounds.class);
  }

  @Test
  void countsAndBoundsMoreRowsThanItCouldSend() {
    try (var source = range(-5, Long.MAX_VALUE)) {
      try (var reader = source.scan().reader()) {
        assertThat(reader.pushAggregates(List.of(), List.of(Aggregate.count()))).isTrue();
      }
      assertThat(bounds(source.scan().where(column("id").greaterThan(6L))))
          .containsExactly(new Bounds(Long.MAX_VALUE - 7, 7L, Long.MAX_VALUE - 1));
      assertThat(bounds(source.scan().where(column("id").lessThan(-5L))))
          .containsExactly(new Bounds(0, null, null));
    }
  }

  @Test
  void theHostDoesWhatItDeclines() {
    try (var source = range(0, 10)) {
      assertThat(read(source.scan().aggregate(Aggregate.sum("id")), Total.class))
          .containsExactly(new Total(45));
      assertThat(bounds(source.scan().where(column("id").notEqualTo(9L))))
          .containsExactly(new Bounds(9, 0L, 8L));
    }
  }

  @Test
  void describesItsPartitions() {
    try (var source = range(0, 10);
        var reader = source.scan().reader()) {
      reader.planPartitions();
      ScanLayout layout = reader.layout();

      assertThat(layout.order()).containsExactly(SortKey.ascending("id"));
      assertThat(layout.partitions())
          .map(partition -> partition.statistics().rows().orElseThrow())
          .containsExactly(3L, 3L, 4L);
    }
  }
}
