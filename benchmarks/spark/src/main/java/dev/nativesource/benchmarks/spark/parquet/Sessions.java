package dev.nativesource.benchmarks.spark.parquet;

import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Starts the Spark that both sides share. */
final class Sessions {
  static final String OURS = "native_parquet";
  static final String PEER = "parquet";
  static final String OUR_SCAN = "ReplacedScan by " + OURS;

  private Sessions() {}

  /** Returns another session, in which our library stands in for Spark's Parquet. */
  static SparkSession replacing(SparkSession shared) {
    SparkSession session = shared.newSession();
    session.conf().set("spark.sql.dataSource.native.replace", PEER + "=" + OURS);
    return session;
  }

  /** Fails unless a query's plan has one pattern and lacks another. */
  static void checkPlan(Dataset<Row> query, String has, String lacks) {
    String plan = query.queryExecution().executedPlan().toString();
    if (!Pattern.compile(has).matcher(plan).find() || Pattern.compile(lacks).matcher(plan).find()) {
      throw new IllegalStateException("Expected %s and not %s in %s".formatted(has, lacks, plan));
    }
  }

  static SparkSession start(Path scratch) throws IOException {
    return builder(scratch).getOrCreate();
  }

  static SparkSession.Builder builder(Path scratch) throws IOException {
    Path packaged = scratch.resolve(OURS + ".sparkpkg");
    new PackageWriter(List.of(OURS))
        .addFileFormat(OURS)
        .add(
            PackageWriter.currentPlatform(),
            Workspace.RUST.resolve(System.mapLibraryName("spark_datasource_" + OURS)))
        .write(packaged);
    return SparkSession.builder()
        .master("local[2]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        // The default of 200 is meant for a cluster.
        .config("spark.sql.shuffle.partitions", 4)
        .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .config("spark.sql.dataSource.native.paths", packaged.toString());
  }
}
