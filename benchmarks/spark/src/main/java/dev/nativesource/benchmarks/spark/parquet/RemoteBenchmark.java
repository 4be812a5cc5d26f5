package dev.nativesource.benchmarks.spark.parquet;

import static dev.nativesource.benchmarks.spark.parquet.Sessions.OURS;
import static dev.nativesource.benchmarks.spark.parquet.Sessions.PEER;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.s3.S3Request;
import dev.nativesource.s3.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** Reads Parquet from an S3 server that is 20 ms away, with S3A's default settings. */
public final class RemoteBenchmark {
  private static final String READER = "Spark's vectorized Parquet reader";
  private static final List<String> CASES = List.of("bytes", "requests", "scan", "small-files");
  private static final Duration LATENCY = Duration.ofMillis(20);
  private static final String LINEITEM = "tpch/lineitem";
  private static final String SMALL_FILES = "tpch/small";
  private static final String OTHER_OBJECT = "other/object";
  private static final int FILES = 500;
  private static final int ROWS_PER_FILE = 1000;

  /** Each run loads its table, so listing it and inferring its schema count too. */
  private record Query(String name, String table, Function<Dataset<Row>, Object> answer) {}

  private static final List<Query> COUNTED =
      List.of(
          new Query("schema", LINEITEM, rows -> rows.schema().catalogString()),
          new Query("one column", LINEITEM, rows -> rows.selectExpr("sum(l_partkey)").first()),
          new Query("count(*)", LINEITEM, Dataset::count),
          new Query("no match", LINEITEM, rows -> rows.where("l_orderkey < 0").collectAsList()));
  private static final Query SCAN =
      new Query("scan", LINEITEM, rows -> rows.selectExpr("sum(hash(*))").first());
  private static final Query SUM =
      new Query("small-files", SMALL_FILES, rows -> rows.selectExpr("sum(l_partkey)").first());

  private record Traffic(Object answer, long bytes, List<S3Request> requests) {}

  private final SparkSession spark;
  private final Configuration hadoop;
  private final S3Server s3 = S3Server.shared();
  private final StringBuilder log = new StringBuilder();

  private RemoteBenchmark(SparkSession spark) {
    this.spark = spark;
    hadoop = spark.sparkContext().hadoopConfiguration();
    hadoop.set("fs.s3a.endpoint", s3.endpoint().toString());
    hadoop.set("fs.s3a.endpoint.region", S3Server.REGION);
    hadoop.set("fs.s3a.path.style.access", "true");
    hadoop.set(
        "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider");
    hadoop.set("fs.s3a.access.key", S3Server.ACCESS_KEY);
    hadoop.set("fs.s3a.secret.key", S3Server.SECRET_KEY);
  }

  public static void main(String[] arguments) throws Exception {
    List<String> named = List.of(arguments).subList(1, arguments.length);
    if (!CASES.containsAll(named)) {
      throw new IllegalArgumentException("Expected some of " + CASES + " but found " + named);
    }
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Sessions.start(scratch)) {
      Result.report(
          arguments[0], new RemoteBenchmark(spark).run(named.isEmpty() ? CASES : named, scratch));
    }
  }

  private List<Result> run(List<String> cases, Path scratch) throws Exception {
    s3.put(OTHER_OBJECT, new byte[1]);
    s3.put(LINEITEM + "/part-0.parquet", Workspace.LINEITEM);
    s3.proxy().delay(LATENCY);
    List<Result> results = new ArrayList<>();
    if (cases.contains("bytes") || cases.contains("requests")) {
      count().stream().filter(result -> cases.contains(result.name())).forEach(results::add);
    }
    if (cases.contains(SCAN.name())) {
      results.add(race(new Race(2, 5), SCAN));
    }
    if (cases.contains(SUM.name())) {
      putSmallFiles(scratch.resolve("small"));
      results.add(race(new Race(1, 3), SUM));
    }
    return results;
  }

  private void putSmallFiles(Path directory) throws IOException {
    spark
        .read()
        .parquet(Workspace.LINEITEM.toString())
        .limit(FILES * ROWS_PER_FILE)
        .write()
        .option("maxRecordsPerFile", ROWS_PER_FILE)
        .parquet(directory.toString());
    try (var files = Files.newDirectoryStream(directory, "part-*")) {
      files.forEach(file -> s3.put(SMALL_FILES + "/" + file.getFileName(), file));
    }
  }

  /** Returns the query with the worst ratio of bytes, and that with the worst of requests. */
  private List<Result> count() throws Exception {
    List<Result> bytes = new ArrayList<>();
    List<Result> requests = new ArrayList<>();
    for (Query query : COUNTED) {
      Traffic ours = traffic(OURS, query);
      Traffic peer = traffic(PEER, query);
      Race.checkEqual(query.name(), ours.answer(), peer.answer());
      bytes.add(new Result("bytes", READER, ours.bytes() / 1e3, peer.bytes() / 1e3, "kB"));
      requests.add(
          new Result("requests", READER, ours.requests().size(), peer.requests().size(), ""));
    }
    Comparator<Result> byRatio = Comparator.comparingDouble(Result::ratio);
    return List.of(Collections.min(bytes, byRatio), Collections.min(requests, byRatio));
  }

  private Traffic traffic(String format, Query query) throws Exception {
    // A first run is so slow that S3A may forget a footer halfway, and fetch it again.
    lap(format, query);
    awaitQuiet();
    Object answer = lap(format, query).answer();
    awaitQuiet();
    var traffic = new Traffic(answer, s3.proxy().bytes(), s3.proxy().requests());
    String summary =
        String.format(
            Locale.ROOT,
            "%-12s %-15s %,12d bytes in %3d requests",
            query.name(),
            format,
            traffic.bytes(),
            traffic.requests().size());
    System.out.println(summary);
    log.append(summary).append('\n');
    traffic.requests().forEach(request -> log.append("  ").append(request).append('\n'));
    Files.writeString(Workspace.BUILT.resolve("remote-requests.txt"), log);
    return traffic;
  }

  /** S3A may still be fetching ahead when a query ends. */
  private void awaitQuiet() throws InterruptedException {
    do {
      Thread.sleep(LATENCY.multipliedBy(5));
    } while (!s3.proxy().openRequests().isEmpty());
  }

  private Result race(Race race, Query query) throws Exception {
    return race.run(query.name(), READER, () -> lap(OURS, query), () -> lap(PEER, query));
  }

  /** S3A keeps what it has read in memory, so each run gets a new client, connected beforehand. */
  private Race.Lap lap(String format, Query query) throws Exception {
    var other = new org.apache.hadoop.fs.Path(location(OTHER_OBJECT));
    FileSystem.closeAll();
    try (InputStream in = other.getFileSystem(hadoop).open(other)) {
      in.readAllBytes();
    }
    s3.proxy().resetCounts();
    return Race.timed(
            () -> query.answer().apply(spark.read().format(format).load(location(query.table()))))
        .call();
  }

  private static String location(String key) {
    return "s3a://" + S3Server.BUCKET + "/" + key;
  }
}
