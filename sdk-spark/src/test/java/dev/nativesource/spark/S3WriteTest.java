package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes through hadoop-aws. */
class S3WriteTest extends S3Test {
  /** Returns rows that fill three parts of an upload. */
  private Dataset<Row> severalParts() {
    spark.conf().set("fs.s3a.multipart.size", "5M");
    spark.conf().set("spark.sql.parquet.compression.codec", "none");
    spark.conf().set("parquet.block.size", 1 << 20);
    return spark.range(0, 12_000, 1, 1).selectExpr("id", "lpad(id, 1000, '.') AS text");
  }

  private List<String> objects() {
    return s3.keys(prefix).stream().filter(key -> key.contains("parquet")).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void writesWhatSparkReads(String route) throws IOException {
    writer(sample(100), route).save(location(ODD_NAME));
    assertSameRows(spark.read().parquet(location(ODD_NAME)), sample(100));

    writer(sample(10), route).mode("overwrite").save(location(ODD_NAME));
    assertSameRows(route(route).load(location(ODD_NAME)), sample(10));
    // Spark infers a schema without the ETag, so S3A would give it a replaced file's old bytes.
    disconnect();
    assertSameRows(spark.read().parquet(location(ODD_NAME)), sample(10));
  }

  @Test
  void standsInForSparksParquet() throws IOException {
    assertReplacedRoundTrip(location("t"));
  }

  @Test
  void aStreamWritesToANativeSink() throws Exception {
    spark.range(5).write().parquet(path("in"));

    spark
        .readStream()
        .schema("id BIGINT")
        .parquet(path("in"))
        .writeStream()
        .format("cpp_jsonl")
        .option("checkpointLocation", path("checkpoint"))
        .trigger(Trigger.AvailableNow())
        .start(location("out"))
        .awaitTermination();

    assertSameRows(spark.read().json(location("out/*.jsonl")), spark.range(5).toDF());
  }

  @Test
  void writesThroughTheMagicCommitterWithoutACopy() {
    spark.conf().set("fs.s3a.committer.name", "magic");
    spark
        .conf()
        .set(
            "spark.sql.sources.commitProtocolClass",
            "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol");

    writer(sample(100), OURS).save(location("t"));

    assertThat(proxy.requests())
        .anyMatch(request -> request.key().contains("__magic"))
        .noneMatch(request -> request.headers().containsKey("x-amz-copy-source"));
    assertSameRows(spark.read().parquet(location("t")), sample(100));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aFailedUploadPublishesNothing(String route) {
    Dataset<Row> rows = severalParts();
    proxy.spoil(request -> request.query().contains("partNumber=2"), new S3Fault.Refuse(403));

    assertCondition(ERROR, () -> writer(rows, route).save(location("t")))
        .hasMessageContaining(location("t"));

    assertThat(objects()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aFailedTaskAbortsItsUpload(String route) {
    Dataset<Row> rows = severalParts().where("id < 11999 OR raise_error('too late') IS NULL");

    assertThatThrownBy(() -> writer(rows, route).save(location("t")))
        .hasStackTraceContaining("too late");

    awaitTasks();
    assertThat(proxy.requests())
        .anyMatch(S3WriteTest::startsAnUpload)
        .noneMatch(request -> request.method().equals("POST") && request.query().contains("Id="));
    assertThat(objects()).isEmpty();
  }

  private static boolean startsAnUpload(S3Request request) {
    return request.method().equals("POST") && request.query().startsWith("uploads");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void refusesToOverwriteItsInput(String route) throws IOException {
    s3.put(key("t/a.parquet"), localFile(0, 4));
    spark.conf().set("fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem");
    spark.conf().set("fs.s3.impl.disable.cache", true);

    for (String input :
        List.of(location("t"), location("*/a.parquet"), location("t").replace("s3a:", "s3:"))) {
      Dataset<Row> rows = route(route).load(input);
      assertThatThrownBy(() -> writer(rows, OURS).mode("overwrite").save(location("t")))
          .hasMessageContaining("UNSUPPORTED_OVERWRITE");
    }
    assertThat(objects()).containsExactly(key("t/a.parquet"));
  }

  @Test
  void saysHowTheStorePublishes() throws IOException {
    var files = new HadoopFileIO(spark.sessionState().newHadoopConf());
    s3.put(key("a"), new byte[1]);

    assertThat(files.hasAtomicCreate(location("t"))).isTrue();
    assertThat(files.hasAtomicCreate(location("t/__magic_job-1/a"))).isFalse();
    assertThat(files.hasAtomicRename(location("t"))).isFalse();
    assertThat(files.list(BUCKET, true)).contains(files.status(location("a")).orElseThrow());
  }
}
