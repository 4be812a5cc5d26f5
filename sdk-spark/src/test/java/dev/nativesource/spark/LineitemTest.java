package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.testlibrary.Lineitem;
import dev.nativesource.testlibrary.Rows;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

class LineitemTest extends SparkTest {
  @Test
  void givesTheSameRowsAsPlainJava() throws Exception {
    Map<String, String> options = Lineitem.write(directory);
    Set<List<Object>> unseen;
    Discovery samples = Discovery.standard().withDirectories(List.of(RUST_SAMPLES));
    try (var source = NativeSource.open("native_parquet", options, samples);
        var allocator = new RootAllocator()) {
      unseen = new HashSet<>(Rows.drain(source.scan().read(allocator)));
    }
    assertThat(unseen.size()).isEqualTo(Lineitem.ROWS);

    spark.conf().set("spark.sql.datetime.java8API.enabled", true);
    spark.read().format("native_parquet").options(options).load().createOrReplaceTempView("t");
    for (Row row : spark.table("t").collectAsList()) {
      assertThat(unseen.remove(values(row))).as("plain Java has %s", row).isTrue();
    }
    assertThat(unseen.size()).as("rows that Spark lacks").isZero();
    assertThat(spark.sql(Lineitem.query6("t")).first().getDecimal(0))
        .isEqualTo(Lineitem.REVENUE_OF_QUERY_6);
  }

  private static List<Object> values(Row row) {
    return Rows.listOf(
        IntStream.range(0, row.length())
            .mapToObj(row::get)
            .map(value -> value instanceof LocalDate date ? (Object) date.toEpochDay() : value)
            .toArray());
  }
}
