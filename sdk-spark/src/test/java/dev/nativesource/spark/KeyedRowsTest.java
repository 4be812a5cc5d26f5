package dev.nativesource.spark;

import static java.util.Comparator.comparingInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.spark.row.KeyedRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

class KeyedRowsTest extends FileTest {
  private record Entry(int key, String text) {
    UnsafeRow toRow() {
      var writer = new UnsafeRowWriter(2);
      writer.reset();
      writer.write(0, key);
      writer.write(1, UTF8String.fromString(text));
      return writer.getRow();
    }
  }

  /** Returns whether it has spilled. */
  private static boolean sortsStably(int seed) throws IOException {
    var random = new Random(seed);
    int keys = List.of(1, 7, 3000).get(seed % 3);
    List<Entry> given = new ArrayList<>();
    List<Entry> sorted = new ArrayList<>();
    var rows = new KeyedRows(TaskContext.get(), 2, comparingInt(key -> key.getInt(0)));
    try (rows) {
      for (int i = 0; i < (seed == 0 ? 0 : 5000); i++) {
        int length = random.nextInt(random.nextInt(500) == 0 ? 100_000 : 30);
        var entry = new Entry(random.nextInt(keys), i + "x".repeat(length));
        given.add(entry);
        rows.add(new Entry(entry.key(), "").toRow(), entry.toRow());
        if (seed % 2 == 1 && (random.nextInt(1000) == 0 || i == 5000 - seed)) {
          rows.spill();
        }
      }
      rows.sorted().forEachRemaining(row -> sorted.add(new Entry(row.getInt(0), row.getString(1))));
    }
    assertThat(sorted).isEqualTo(given.stream().sorted(comparingInt(Entry::key)).toList());
    assertThat(rows.getUsed()).isZero();
    return rows.spilledBytes() > 0;
  }

  @Test
  void keepsTheOrderWithinAKeyAcrossSpills() {
    var seeds =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(0, 1, 2, 3, 4, 5, 6), 2);
    assertThat(seeds.filter(KeyedRowsTest::sortsStably).collect()).containsExactly(1, 3, 5);
  }

  @Test
  void sortsTheRowsOfANativeWriteIntoOneFileForEachKey() throws IOException {
    spark.sql(
        "CREATE TABLE keyed (id long, k long) USING %s PARTITIONED BY (k) LOCATION '%s'"
            .formatted(OURS, path("t")));
    try {
      var insert = spark.sql("INSERT INTO keyed SELECT id, id % 3 FROM range(0, 1000, 1, 1)");
      var command = (CommandResultExec) insert.queryExecution().executedPlan();
      assertThat(command.commandPhysicalPlan().toString()).contains("GroupingSort");
      assertThat(dataFiles(path("t"))).hasSize(3);
      assertThat(firstColumn(spark.read().parquet(path("t/k=2"))))
          .isEqualTo(LongStream.range(0, 1000).filter(id -> id % 3 == 2).boxed().toList());
    } finally {
      spark.sql("DROP TABLE keyed");
    }
  }
}
