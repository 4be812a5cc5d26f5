package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.s3.S3Proxy;
import dev.nativesource.s3.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a directory on a real S3 server, and fails one that leaves anything open. */
abstract class S3Test extends FileTest {
  static final String BUCKET = "s3a://" + S3Server.BUCKET;

  final S3Server s3 = S3Server.shared();
  final S3Proxy proxy = s3.proxy();
  final String prefix = s3.newPrefix();

  /** No client can look for another host, and only the session has the right secret. */
  @BeforeEach
  final void connect() {
    Map.of(
            "fs.s3a.endpoint", s3.endpoint().toString(),
            "fs.s3a.endpoint.region", S3Server.REGION,
            "fs.s3a.path.style.access", "true",
            "fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "fs.s3a.access.key", S3Server.ACCESS_KEY,
            "fs.s3a.secret.key", "wrong",
            "fs.s3a.attempts.maximum", "0",
            "fs.s3a.retry.limit", "1",
            "fs.s3a.retry.interval", "1ms")
        .forEach(spark.sparkContext().hadoopConfiguration()::set);
    spark.conf().set("fs.s3a.secret.key", S3Server.SECRET_KEY);
  }

  @AfterEach
  final void checkNothingIsOpen() throws IOException {
    awaitTasks();
    proxy.reset();
    await(() -> proxy.openRequests().isEmpty());
    disconnect();
    assertThat(s3.unfinishedUploads(prefix)).isEmpty();
    assertThat(stagingFiles()).isEmpty();
  }

  /** Drops the client that Hadoop has cached, with its settings and all that it has read. */
  void disconnect() throws IOException {
    FileSystem.get(URI.create(BUCKET), spark.sparkContext().hadoopConfiguration()).close();
  }

  String key(String name) {
    return prefix + "/" + name;
  }

  String location(String name) {
    return BUCKET + "/" + key(name);
  }

  /** Has Spark write one file of several row groups. Its size depends only on the count of rows. */
  Path localFile(long first, int rows) throws IOException {
    String scratch = path(first + "-" + rows);
    spark
        .range(first, first + rows, 1, 1)
        .selectExpr("id", "sha2(string(id), 512) AS text")
        .write()
        .option("compression", "none")
        .option("parquet.enable.dictionary", false)
        .option("parquet.page.write-checksum.enabled", false)
        .options(rowGroupsOf(rows / 4))
        .parquet(scratch);
    return dataFiles(scratch).get(0);
  }

  static DataFrameWriter<Row> writer(Dataset<?> rows, String route) {
    return rows.toDF().write().format(route).options(options(route)).mode("append");
  }
}
