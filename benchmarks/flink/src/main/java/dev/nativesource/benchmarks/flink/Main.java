package dev.nativesource.benchmarks.flink;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Times a pricing summary over lineitem, from the SQL text to the last row. */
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
        new Race(2, 5)
            .run(
                "flink",
                "Flink's filesystem and Parquet",
                Race.timed(() -> summary(tables, "ours")),
                Race.timed(() -> summary(tables, "peer")));
    Result.report(arguments[0], List.of(result));
  }

  private static TableDescriptor.Builder lineitem(String connector) {
    Schema columns =
        Schema.newBuilder()
            .column("l_quantity", DataTypes.DECIMAL(15, 2))
            .column("l_extendedprice", DataTypes.DECIMAL(15, 2))
            .column("l_discount", DataTypes.DECIMAL(15, 2))
            .column("l_returnflag", DataTypes.STRING())
            .column("l_linestatus", DataTypes.STRING())
            .column("l_shipdate", DataTypes.DATE())
            .build();
    return TableDescriptor.forConnector(connector)
        .schema(columns)
        .option("path", Workspace.LINEITEM.toString());
  }

  private static Set<String> summary(TableEnvironment tables, String table) throws Exception {
    // Flink sorts every row to sum decimals, which would take most of the time on both sides.
    String query =
        """
        SELECT l_returnflag, l_linestatus, SUM(CAST(l_quantity AS DOUBLE)),
          MAX(l_extendedprice), MIN(l_discount), COUNT(*)
        FROM %s
        WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY l_returnflag, l_linestatus
        """
            .formatted(table);
    Set<String> groups = new TreeSet<>();
    try (CloseableIterator<Row> rows = tables.executeSql(query).collect()) {
      rows.forEachRemaining(row -> groups.add(row.toString()));
    }
    return groups;
  }
}
