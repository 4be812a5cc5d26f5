package dev.nativesource.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ValueReaderTest {
  private final BufferAllocator allocator = new RootAllocator();

  @AfterEach
  void nothingIsLeft() {
    allocator.close();
  }

  private FieldVector vector(String type) {
    return Column.optional("c", ColumnType.parse(type)).toArrow().createVector(allocator);
  }

  @Test
  void oneReaderFollowsItsVectorThroughEveryBatch() throws IOException {
    record Point(int x, String label) {}
    record Row(long id, List<Point> points, Map<String, Long> counts) {}
    List<Row> rows =
        IntStream.range(0, 20_000)
            .mapToObj(i -> new Row(i, List.of(new Point(i, "p")), Map.of("k" + i, 1L)))
            .toList();
    try (var batches = RecordBatches.of(Row.class, rows.iterator(), allocator)) {
      List<ValueReader> columns =
          batches.getVectorSchemaRoot().getFieldVectors().stream().map(ValueReader::of).toList();
      while (batches.loadNextBatch()) {
        int id = (int) columns.get(0).getLong(7);
        assertThat(id % 8192).isEqualTo(7);
        assertThat(columns.get(1).getList(7, Point.class)).isEqualTo(rows.get(id).points());
        assertThat(columns.get(1).get(7)).isEqualTo(List.of(Map.of("x", id, "label", "p")));
        assertThat(columns.get(2).getMap(7, String.class, Long.class))
            .isEqualTo(rows.get(id).counts());
      }
      batches.getVectorSchemaRoot().close();
      columns.forEach(it -> assertThatIndexOutOfBoundsException().isThrownBy(() -> it.get(7)));
    }
  }

  /** They differ only in their size or in one byte, which a cache of short strings must tell. */
  @Test
  void similarStringsStayApart() {
    var random = new Random(1);
    String[] texts = new String[100_000];
    try (var vector = (VarCharVector) vector("string")) {
      for (int row = 0; row < texts.length; row++) {
        int reach = row < 50_000 ? 1 : 27;
        var text = new StringBuilder("\0".repeat(random.nextInt(26)));
        text.insert(
            text.length() - random.nextInt(Math.min(reach, text.length() + 1)),
            "\0a".charAt(row % 2));
        texts[row] = row % 100 == 0 ? text + "é\uFFFD" : text.toString();
        vector.setSafe(row, texts[row].getBytes(UTF_8));
      }
      vector.setValueCount(texts.length);
      assertThat(IntStream.range(0, texts.length).mapToObj(ValueReader.of(vector)::get).toArray())
          .isEqualTo(texts);
    }
  }

  @Test
  void elapsedTimeHoldsWhatOtherClassesCannot() {
    try (var times = (TimeSecVector) vector("time(0)");
        var instants = (TimeStampVector) vector("timestamp(0)")) {
      times.setSafe(0, 86_400);
      times.setValueCount(1);
      instants.setSafe(0, Long.MAX_VALUE);
      instants.setValueCount(1);
      assertThat(ValueReader.of(times).getElapsed(0)).isEqualTo(Duration.ofDays(1));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ValueReader.of(times).get(0))
          .withMessageContainingAll("column c", "LocalTime");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ValueReader.of(instants).get(0, Instant.class))
          .withMessageContainingAll("column c", "out of range");
    }
  }

  @Test
  void aFixedSizeListIsAListOrAnArray() {
    try (var lists = (FixedSizeListVector) vector("array<float>[2]")) {
      for (int i = 0; i < 4; i++) {
        lists.setNotNull(i / 2);
        ((Float4Vector) lists.getDataVector()).setSafe(i, i);
      }
      lists.setValueCount(2);
      ValueReader values = ValueReader.of(lists);
      assertThat(values.get(1, float[].class)).containsExactly(2, 3);
      assertThat(values.get(1, double[].class)).containsExactly(2, 3);
      assertThat(values.getList(0, Float.class)).containsExactly(0f, 1f);
    }
  }

  @Test
  void aVectorThatIsNotPlainIsRefused() {
    try (var unsigned = new UInt4Vector("c", allocator)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ValueReader.of(unsigned))
          .withMessageContaining("plain vector in column c");
    }
  }
}
