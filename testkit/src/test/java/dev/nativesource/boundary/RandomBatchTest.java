package dev.nativesource.boundary;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.BYTE;
import static dev.nativesource.testlibrary.Rows.drain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.testlibrary.ArrowImporter;
import dev.nativesource.testlibrary.Encoder;
import dev.nativesource.testlibrary.Encoder.Liberty;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random nested schemas and values survive the boundary, however a library lays them out. */
class RandomBatchTest extends BoundaryTest {
  /** Set the system property to try more. */
  private static final int SEEDS = Integer.getInteger("seeds", 60);

  private record Table(List<Column> columns, List<List<Object>> rows, Script script) {}

  /** Seeds below {@link #SEEDS} have only basic types, and a source that knows no others. */
  static IntStream seeds() {
    return IntStream.range(0, SEEDS + SEEDS / 2);
  }

  /** Returns a few batches whose first column is a small integer to filter by. */
  private Table table(int seed, Liberty... liberties) {
    var random = new Random(new Random(seed).nextLong());
    var values = new RandomValues(random, seed >= SEEDS);
    List<Column> columns = new ArrayList<>(List.of(optional("key", BYTE)));
    columns.addAll(values.columns(1 + random.nextInt(4), 3));
    var encoder = new Encoder(seed, liberties);
    List<List<Object>> rows = new ArrayList<>();
    RawArray[] batches = new RawArray[3];
    for (int i = 0; i < batches.length; i++) {
      List<List<Object>> batch =
          Stream.generate(() -> columns.stream().map(values::value).toList())
              .limit(random.nextInt(random.nextBoolean() ? 4 : 80))
              .toList();
      batches[i] = encoder.batch(columns, batch);
      rows.addAll(batch);
    }
    Script script = script().declares(columns.toArray(Column[]::new)).sends(batches);
    return new Table(columns, rows, script.option("prune", random.nextBoolean()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void slices(int seed) {
    Table table = table(seed, Liberty.SLICES);
    assertThat(open(table.script()).schema().columns()).isEqualTo(table.columns());
    assertThat(rows(table.script())).isEqualTo(table.rows());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void slicesOfEncodings(int seed) {
    Table table = table(seed, Liberty.values());
    assertThat(rows(table.script())).isEqualTo(table.rows());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void withAFilterAProjectionAndALimit(int seed) {
    Table table = table(seed, Liberty.values());
    List<String> reversed =
        Lists.reversed(table.columns().stream().skip(1).map(Column::name).toList());
    int limit = new Random(seed).nextInt(60);
    Scan scan = open(table.script()).scan().select(reversed).limit(limit);

    assertThat(rows(scan))
        .isEqualTo(table.rows().stream().map(RandomBatchTest::project).limit(limit).toList());
    assertThat(rows(scan.where(column("key").greaterThan(0).or(column("f0").isNull()))))
        .isEqualTo(
            table.rows().stream()
                .filter(row -> (row.get(0) instanceof Long key && key > 0) || row.get(1) == null)
                .map(RandomBatchTest::project)
                .limit(limit)
                .toList());
  }

  private static List<Object> project(List<Object> row) {
    return Lists.reversed(row.subList(1, row.size()));
  }

  /** Arrow's importer ignores offsets, so it is an oracle for plain arrays alone. */
  @ParameterizedTest
  @MethodSource("seeds")
  void plainArraysReadAsArrowsOwnImporterReadsThem(int seed) throws Throwable {
    Table table = table(seed);
    assertThat(rows(table.script()))
        .isEqualTo(table.rows())
        .isEqualTo(ArrowImporter.read(table.script(), allocator));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void vectorsSurviveArrowsOwnIpc(int seed) throws IOException {
    Table table = table(seed, Liberty.values());
    var bytes = new ByteArrayOutputStream();
    try (ArrowReader reader = open(table.script()).scan().read(allocator);
        var writer = new ArrowStreamWriter(reader.getVectorSchemaRoot(), null, bytes)) {
      writer.start();
      while (reader.loadNextBatch()) {
        writer.writeBatch();
      }
    }
    var input = new ByteArrayInputStream(bytes.toByteArray());
    assertThat(drain(new ArrowStreamReader(input, allocator))).isEqualTo(table.rows());
  }
}
