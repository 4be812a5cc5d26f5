package dev.nativesource.benchmarks.spark.parquet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The benchmark compares the queries' rows at scale factor 1. This does so at a hundredth. */
class TpchTest {
  private static final double SCALE = 0.01;

  @Test
  void everyQueryGivesTheRowsOfSparksOwnReader(@TempDir Path directory) throws Exception {
    try (SparkSession spark = Sessions.start(directory)) {
      rows().forEach((table, rows) -> write(spark, table, rows, directory));
      Tpch.createTables(spark, directory);
      Tpch ours = Tpch.ours(spark);
      Tpch peer = Tpch.peer(spark);

      for (int number = 1; number <= Tpch.QUERIES; number++) {
        List<Row> expected = peer.query(number);
        assertThat(ours.query(number)).as("query %d", number).isNotEmpty().isEqualTo(expected);
      }
    }
  }

  /** The standard pool of words takes seconds to fill, and only the comments depend on its size. */
  private static Map<TpchTable<?>, Iterable<? extends TpchEntity>> rows() {
    Distributions odds = Distributions.getDefaultDistributions();
    var words = new TextPool(1 << 20, odds);
    return Map.of(
        TpchTable.CUSTOMER, new CustomerGenerator(SCALE, 1, 1, odds, words),
        TpchTable.LINE_ITEM, new LineItemGenerator(SCALE, 1, 1, odds, words),
        TpchTable.NATION, new NationGenerator(odds, words),
        TpchTable.ORDERS, new OrderGenerator(SCALE, 1, 1, odds, words),
        TpchTable.PART, new PartGenerator(SCALE, 1, 1, odds, words),
        TpchTable.PART_SUPPLIER, new PartSupplierGenerator(SCALE, 1, 1, words),
        TpchTable.REGION, new RegionGenerator(odds, words),
        TpchTable.SUPPLIER, new SupplierGenerator(SCALE, 1, 1, odds, words));
  }

  private static void write(
      SparkSession spark, TpchTable<?> table, Iterable<? extends TpchEntity> rows, Path directory) {
    List<String> lines = new ArrayList<>();
    for (TpchEntity row : rows) {
      lines.add(row.toLine());
    }
    spark
        .read()
        .schema(table.getColumns().stream().map(TpchTest::definition).collect(joining(", ")))
        .option("sep", "|")
        .csv(spark.createDataset(lines, Encoders.STRING()))
        .write()
        .parquet(directory.resolve(table.getTableName() + ".parquet").toString());
  }

  private static String definition(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER -> " BIGINT";
          case INTEGER -> " INT";
          case DATE -> " DATE";
          case DOUBLE -> " DECIMAL(15,2)";
          case VARCHAR -> " STRING";
        };
  }
}
