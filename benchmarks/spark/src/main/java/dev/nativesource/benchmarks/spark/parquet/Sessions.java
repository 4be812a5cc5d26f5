package dev.nativesource.benchmarks.spark.parquet;

import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Starts the Spark that both sides share. */
final class Sessions {
  static final String OURS = "native_parquet";
  static final String PEER = "parquet";

  private Sessions() {}

  static SparkSession start(Path scratch) throws IOException {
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
        .config("spark.sql.dataSource.native.paths", packaged.toString())
        .getOrCreate();
  }
}
