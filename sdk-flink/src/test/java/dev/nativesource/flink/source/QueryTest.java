package dev.nativesource.flink.source;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.flink.NativeTable;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.time.LocalDateTime;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.junit.jupiter.api.Test;

class QueryTest {
  private static final LocalDateTime EPOCH = LocalDateTime.parse("1970-01-01T00:00");

  private final Query nanoseconds =
      Query.of(NativeTable.of("any", Map.of()), RowType.of(new TimestampType(9)));

  private String after(long count) {
    return nanoseconds.where(column("f0").greaterThan(EPOCH.plusNanos(count))).restriction();
  }

  @Test
  void aFilterInWholeMicrosecondsHasTheTextThatSavepointsHold() {
    assertThat(after(2_000))
        .contains("{\"type\":\"literal\",\"dataType\":\"timestamp_ntz\",\"value\":2}");
    assertThat(after(2_001)).isNotIn(after(2_000), after(2_002));
  }

  @Test
  void aSourceOfMicrosecondsKeepsItsRangeUnderAFilterOfNanoseconds() {
    long far = Long.MAX_VALUE / 100;
    Script script =
        new Script()
            .declares(Column.optional("f0", ColumnType.TIMESTAMP_NTZ))
            .sends(struct(fixed("tsu:", 8, 0, 1, far).named("f0")));
    Query query =
        nanoseconds.where(
            column("f0")
                .greaterThan(EPOCH.plusNanos(1))
                .and(column("f0").lessThan(EPOCH.plusYears(8000))));
    try (var source = script.open();
        var allocator = new RootAllocator()) {
      assertThat(Rows.firstColumn(query.scan(source).read(allocator))).containsExactly(1L, far);
    }
  }
}
