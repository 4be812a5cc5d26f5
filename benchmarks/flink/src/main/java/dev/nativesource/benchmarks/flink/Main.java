package dev.nativesource.benchmarks.flink;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;

/**
 * Times an aggregate over lineitem, by the job's own clock, which leaves out starting a cluster.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws Exception {
    TableEnvironment tables =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "execution.runtime-mode", "batch",
                    // Flink does not split a local file, so a second reader would help only us.
                    "parallelism.default", "1",
                    "rest.bind-address", "127.0.0.1")));
    tables.createTemporaryTable(
        "ours",
        lineitem("native")
            .option("source", "native_parquet")
            .option("source.directories", Workspace.RUST.toString())
            .build());
    tables.createTemporaryTable("peer", lineitem("filesystem").format("parquet").build());
    Result result =
        new Race(1, 5)
            .run(
                "flink",
                "Flink's filesystem and Parquet",
                () -> summary(tables, "ours"),
                () -> summary(tables, "peer"));
    Result.report(arguments[0], List.of(result));
  }

  private static TableDescriptor.Builder lineitem(String connector) {
    Schema columns =
        Schema.newBuilder()
            .column("l_quantity", DataTypes.DECIMAL(15, 2))
            .column("l_extendedprice", DataTypes.DECIMAL(15, 2))
            .column("l_discount", DataTypes.DECIMAL(15, 2))
            .column("l_orderkey", DataTypes.BIGINT())
            .column("l_shipmode", DataTypes.STRING())
            .column("l_shipdate", DataTypes.DATE())
            .build();
    return TableDescriptor.forConnector(connector)
        .schema(columns)
        .option("path", Workspace.LINEITEM.toString());
  }

  private static Race.Lap summary(TableEnvironment tables, String table) throws Exception {
    // Grouping would take Flink most of the time on both sides, and hide the scan.
    String query =
        """
        SELECT COUNT(*), SUM(l_orderkey), SUM(CAST(l_quantity AS DOUBLE)), MAX(l_extendedprice),
          MIN(l_discount), MAX(CHAR_LENGTH(l_shipmode))
        FROM %s
        WHERE l_shipdate <= DATE '1998-09-02'
        """
            .formatted(table);
    TableResult result = tables.executeSql(query);
    try (CloseableIterator<Row> rows = result.collect()) {
      List<Row> answer = CollectionUtil.iteratorToList(rows);
      JobExecutionResult job = result.getJobClient().orElseThrow().getJobExecutionResult().get();
      return new Race.Lap(job.getNetRuntime(TimeUnit.NANOSECONDS), answer);
    }
  }
}
