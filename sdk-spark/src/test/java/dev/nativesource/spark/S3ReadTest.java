package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import dev.nativesource.s3.S3Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads through hadoop-aws, whose two kinds of stream fail in different ways. */
class S3ReadTest extends S3Test {
  private static final String FILE = "t/a.parquet";
  private static final String SCHEMA = "id BIGINT, text STRING";

  public static final class OwnCredentials extends SimpleAWSCredentialsProvider {
    public OwnCredentials() throws IOException {
      super(URI.create(BUCKET), keys());
    }

    private static Configuration keys() {
      var keys = new Configuration(false);
      keys.set("fs.s3a.access.key", S3Server.ACCESS_KEY);
      keys.set("fs.s3a.secret.key", S3Server.SECRET_KEY);
      return keys;
    }
  }

  private void useStream(String type) {
    assumeTrue(
        type.equals("classic") || Sparks.isAtLeast("4.1"),
        "its Hadoop has only the classic stream");
    spark.conf().set("fs.s3a.input.stream.type", type);
  }

  private Dataset<Row> lenient(String route) {
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);
    spark.conf().set("spark.sql.files.ignoreMissingFiles", true);
    return route(route).schema(SCHEMA).load(location("t"));
  }

  private void assertOnlyAnError(Dataset<Row> rows, String... words) {
    assertCondition(ERROR, rows::collect).hasMessageContaining(FILE).hasMessageContainingAll(words);
  }

  @ParameterizedTest
  @CsvSource({OURS + ", analytics", OURS + ", classic", V2 + ", analytics", V2 + ", classic"})
  void readsWhatSparkWrote(String route, String streamType) {
    useStream(streamType);
    sample(300).selectExpr("*", "int(id % 2) AS p").write().partitionBy("p").parquet(path("t"));
    s3.put(key(ODD_NAME), directory.resolve("t"));

    assertSameRows(route(route).load(location(ODD_NAME)), spark.read().parquet(path("t")));
  }

  @Test
  void splitsAFileAndAsksForNoStatusOfIt() throws IOException {
    Path file = localFile(0, 4000);
    s3.put(key(FILE), file);
    spark.conf().set("spark.sql.files.maxPartitionBytes", Files.size(file) / 3);

    Dataset<Row> rows = ours().load(location("t"));

    assertThat(rows.rdd().getNumPartitions()).isGreaterThan(2);
    assertSameRows(rows, spark.read().parquet(file.toString()));
    if (!Sparks.isAtLeast("4.0")) {
      // Spark 3.5 probes the path and lists it without ETags, so only the tasks need not ask.
      proxy.resetCounts();
      assertThat(rows.rdd().count()).isEqualTo(4000);
    }
    assertThat(proxy.requests()).noneMatch(request -> request.method().equals("HEAD"));
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void fetchesLittleMoreThanOneColumn(String route) throws IOException {
    useStream("classic");
    Path file = localFile(0, 60_000);
    s3.put(key(FILE), file);

    Row sum = route(route).load(location("t")).selectExpr("sum(id)").first();

    assertThat(sum.getLong(0)).isEqualTo(60_000L * 59_999 / 2);
    assertThat(proxy.bytes()).isBetween(60_000L * Long.BYTES, Files.size(file) / 8);
  }

  @Test
  @SinceSpark(version = "4.0", feature = "a plan for a load before it probes the path")
  void needsNoMoreRequestsThanSpark() throws IOException {
    s3.put(key("warehouse/sales.db/" + FILE), localFile(0, 100));
    String table = location("warehouse/sales.db/t");

    assertThat(spark.read().parquet(table).count()).isEqualTo(100);
    int sparks = proxy.requests().size();
    disconnect();
    proxy.resetCounts();

    assertThat(ours().load(table).count()).isEqualTo(100);
    assertThat(proxy.requests()).hasSizeLessThanOrEqualTo(sparks);
  }

  @Test
  void loadsAPathAsSparkWould() throws IOException {
    s3.put(key("t/p=1/a.parquet"), localFile(0, 4));
    s3.put(key("empty/_SUCCESS"), new byte[0]);

    for (String path : new String[] {location("t"), location("t/p=1/a.parquet")}) {
      assertSameRows(ours().load(path), spark.read().parquet(path));
      assertThat(ours().schema("P STRING, id BIGINT NOT NULL").load(path).schema())
          .isEqualTo(spark.read().schema("P STRING, id BIGINT NOT NULL").parquet(path).schema());
    }
    assertThatThrownBy(() -> ours().schema(SCHEMA).load(location("none")))
        .hasMessageContaining("PATH_NOT_FOUND");
    assertThatThrownBy(() -> ours().load(location("empty")))
        .hasMessageContaining("UNABLE_TO_INFER_SCHEMA");
    assertThatThrownBy(() -> ours().schema("a INT, A INT").load(location("t")))
        .hasMessageContaining("COLUMN_ALREADY_EXISTS");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void refusesATableWithALog(String route) throws IOException {
    s3.put(key("t/p=1/a.parquet"), localFile(0, 4));
    s3.put(key("t/_delta_log/0.json"), new byte[1]);
    s3.put(key("lake/name=a/a.parquet"), localFile(4, 4));
    s3.put(key("lake/name=a/.hoodie/hoodie.properties"), new byte[1]);

    for (String path : new String[] {"t", "t/p=1", "lake"}) {
      assertCondition(ERROR, () -> route(route).load(location(path)).collect())
          .hasMessageContaining("ignoreTableLog");
    }
  }

  @Test
  void looksForLogsOnceForEachListing() throws IOException {
    s3.put(key(FILE), localFile(0, 4));
    spark.sql(
        "CREATE TEMPORARY VIEW t USING %s OPTIONS (path '%s')".formatted(OURS, location("t")));
    assertThat(spark.table("t").count()).isEqualTo(4);
    s3.put(key("t/_delta_log/0.json"), new byte[1]);
    proxy.resetCounts();

    assertThat(spark.table("t").count()).isEqualTo(4);
    // Spark 3.5 lists without ETags, so a scan asks for that of a file that has just been written.
    assertThat(proxy.requests())
        .allMatch(
            request ->
                request.isRead() || (!Sparks.isAtLeast("4.0") && request.key().equals(key(FILE))));
    spark.sql("REFRESH TABLE t");
    assertCondition(ERROR, spark.table("t")::count).hasMessageContaining("Delta");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void usesACredentialProviderThatOnlyTheQueryNames(String route) throws IOException {
    spark.conf().unset("fs.s3a.secret.key");
    s3.put(key(FILE), localFile(0, 4));
    // Without the cache, tasks cannot borrow the driver's client.
    Map<String, String> own =
        Map.of(
            "fs.s3a.impl.disable.cache",
            "true",
            "fs.s3a.aws.credentials.provider",
            OwnCredentials.class.getName());

    assertThat(ids(route(route).options(own).load(location("t")))).containsExactly(0L, 1L, 2L, 3L);
    assertThat(causes(catchThrowable(() -> route(route).load(location("t")).collect())))
        .anyMatch(AccessDeniedException.class::isInstance);
  }

  static Stream<Arguments> faults() {
    return Stream.of(OURS, V2)
        .flatMap(
            route ->
                Stream.of(
                    Arguments.of(route, "analytics", new S3Fault.Refuse(500)),
                    Arguments.of(route, "analytics", new S3Fault.Cut(100)),
                    Arguments.of(route, "classic", new S3Fault.Refuse(403)),
                    Arguments.of(route, "classic", new S3Fault.Refuse(404)),
                    Arguments.of(route, "classic", new S3Fault.Cut(100)),
                    Arguments.of(route, "classic", new S3Fault.Stall(100))));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aReadThatFailsIsNoCorruptOrMissingFile(String route, String streamType, S3Fault fault)
      throws IOException {
    useStream(streamType);
    s3.put(key(FILE), localFile(0, 100));
    Dataset<Row> rows = lenient(route);
    if (fault instanceof S3Fault.Stall) {
      spark.conf().set("spark.sql.dataSource.native.stallTimeout", "1s");
    }
    proxy.spoil(S3Request::isRead, fault);

    if (fault instanceof S3Fault.Cut && !Sparks.isAtLeast("4.0")) {
      // That Hadoop asks for the rest of a response that is cut short, as often as it takes.
      assertThat(ids(rows)).isEqualTo(ids(spark.range(100).toDF()));
    } else {
      assertOnlyAnError(rows, "cannot read");
    }
  }

  @ParameterizedTest
  @CsvSource({
    OURS + ", analytics, server",
    OURS + ", classic, server",
    OURS + ", classic, none",
    V2 + ", classic, server"
  })
  void failsOnAnObjectThatIsReplacedDuringTheScan(String route, String streamType, String detection)
      throws IOException {
    useStream(streamType);
    spark.conf().set("fs.s3a.change.detection.mode", detection);
    Path first = localFile(0, 4000);
    byte[] second = Files.readAllBytes(first);
    second[second.length / 2] ^= 1;
    s3.put(key(FILE), first);
    spark.conf().set("spark.sql.files.maxPartitionBytes", second.length / 2);
    var reads = new AtomicInteger(streamType.equals("classic") ? 2 : 1);
    proxy.spoil(
        request -> {
          if (request.isRead() && reads.decrementAndGet() == 0) {
            s3.put(key(FILE), second);
          }
          return false;
        },
        new S3Fault.Ignore());

    assertOnlyAnError(lenient(route), "changed");
  }

  @Test
  void refusesAStallTimeoutThatIsNoTime() {
    spark.conf().set("spark.sql.dataSource.native.stallTimeout", "0");

    assertCondition(ERROR, () -> route(V2).load(location("t")))
        .hasMessageContainingAll("stallTimeout", "found 0");
  }

  @Test
  void skipsAMissingFileOnlyWhenAsked() throws IOException {
    s3.put(key(FILE), localFile(0, 4));
    s3.put(key("t/b.parquet"), localFile(4, 4));
    Dataset<Row> rows = ours().schema(SCHEMA).load(location("t"));
    s3.delete(key(FILE));
    spark.conf().set("spark.sql.files.ignoreCorruptFiles", true);

    assertThatThrownBy(rows::count).hasMessageContainingAll(FILE_IS_GONE, FILE);
    spark.conf().set("spark.sql.files.ignoreMissingFiles", true);
    assertThat(ids(rows)).containsExactly(4L, 5L, 6L, 7L);
  }

  @Test
  void infersFromTheNextFileIfOneGoesMissing() throws IOException {
    s3.put(key(FILE), localFile(0, 4));
    s3.put(key("t/b.parquet"), localFile(4, 4));
    proxy.spoil(
        request -> {
          if (request.isRead() && request.key().endsWith(FILE)) {
            s3.delete(key(FILE));
          }
          return false;
        },
        new S3Fault.Ignore());

    assertThat(ids(ours().option("ignoreMissingFiles", true).load(location("t")))).hasSize(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aCancelledTaskEndsItsStalledRead(String route) throws IOException {
    useStream("classic");
    s3.put(key(FILE), localFile(0, 4000));
    var rows = route(route).schema(SCHEMA).load(location("t")).javaRDD();
    assertThat(rows.getNumPartitions()).isPositive();
    proxy.spoil(S3Request::isRead, new S3Fault.Stall(10));
    var count = CompletableFuture.supplyAsync(rows::count);
    await(() -> proxy.openRequests().stream().anyMatch(S3Request::isRead));

    spark.sparkContext().cancelAllJobs();

    assertThatThrownBy(count::join).hasMessageContaining("cancel");
    // It gives up long before the read would.
    awaitTasks();
  }

  @Test
  void readsAndWritesUnderIsolation() {
    String isolated = "spark.sql.dataSource.native.isolation.enabled";
    SparkEnv.get().conf().set(isolated, "true");
    try {
      writer(spark.range(0, 3, 1, 1), OURS).save(location("t"));
      writer(spark.range(3, 5, 1, 1), V2).save(location("t"));

      assertThat(ids(ours().load(location("t")))).containsExactly(0L, 1L, 2L, 3L, 4L);
      assertThat(ids(route(V2).load(location("t")))).containsExactly(0L, 1L, 2L, 3L, 4L);
    } finally {
      SparkEnv.get().conf().remove(isolated);
    }
  }

  @Test
  void streamsFromOneDirectoryToAnother() throws Exception {
    for (int run = 0; run < 2; run++) {
      s3.put(key("in/" + run + ".parquet"), localFile(4L * run, 4));
      spark
          .readStream()
          .format(OURS)
          .schema(SCHEMA)
          .load(location("in"))
          .writeStream()
          .format(OURS)
          .option("checkpointLocation", path("checkpoint"))
          .trigger(Trigger.AvailableNow())
          .start(location("out"))
          .awaitTermination();
    }
    s3.put(key("out/uncommitted.parquet"), localFile(8, 4));

    assertSameRows(ours().load(location("out")), spark.read().parquet(location("in")));
  }
}
