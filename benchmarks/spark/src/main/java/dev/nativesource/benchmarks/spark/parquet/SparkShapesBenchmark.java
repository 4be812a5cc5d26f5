package dev.nativesource.benchmarks.spark.parquet;

import static dev.nativesource.benchmarks.ShapesBenchmark.ACCOUNT;
import static dev.nativesource.benchmarks.ShapesBenchmark.SHAPES;
import static dev.nativesource.benchmarks.ShapesBenchmark.VARIANTS;

import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** The tables of shapes.py in Spark, with {@code replace} on, beside Spark's reader and Comet. */
public final class SparkShapesBenchmark {
  private static final String PRUNED = "pruned";
  private static final String SPARK = "Spark's reader";
  private static final String COMET_SCAN = "Comet's scan";
  private static final String COMET = "full Comet";

  private final Side ours;
  private final List<Side> peers;

  private SparkShapesBenchmark(SparkSession spark) {
    ours = new Side("ours", Sessions.replacing(spark), Sessions.OUR_SCAN, "Comet");
    peers =
        List.of(
            new Side(SPARK, spark.newSession(), "FileScan parquet", "Comet|ReplacedScan"),
            new Side(COMET_SCAN, Comet.scanOnly(spark), "CometNativeScan", "Comet(Filter|Project)"),
            new Side(COMET, Comet.full(spark), "CometNativeScan", "FileScan"));
  }

  public static void main(String[] arguments) throws Exception {
    List<String> shapes =
        arguments.length > 1
            ? Arrays.asList(arguments).subList(1, arguments.length)
            : Stream.concat(SHAPES.stream(), Stream.of(PRUNED)).toList();
    Path scratch = Utils.createTempDir().toPath();
    try (SparkSession spark = Comet.install(Sessions.builder(scratch)).getOrCreate()) {
      Result.report(arguments[0], new SparkShapesBenchmark(spark).run(shapes));
    }
  }

  private List<Result> run(List<String> shapes) throws Exception {
    List<Result> all = new ArrayList<>();
    List<Result> cases = new ArrayList<>();
    for (String shape : shapes) {
      List<Result> variants = new ArrayList<>();
      for (String variant : VARIANTS) {
        for (Result result : race(shape, variant, variants.isEmpty())) {
          System.out.print(result.line());
          variants.add(result);
        }
      }
      cases.add(Result.worst(against(SPARK, variants)).named(shape));
      all.addAll(variants);
    }
    Result worst = Result.worst(cases).named("worst");
    Result mean =
        new Result(
            "mean",
            SPARK,
            geometricMean(cases, Result::ours),
            geometricMean(cases, Result::peer),
            "ms");
    cases.addAll(
        List.of(
            worst,
            mean,
            Result.worst(against(COMET_SCAN, all)).named("comet"),
            Result.worst(against(COMET, all)).named("full-comet")));
    return cases;
  }

  /** The first variant warms the code for the others. To save time, full Comet runs only that. */
  private List<Result> race(String shape, String variant, boolean isFirst) throws Exception {
    String name = shape + " " + variant;
    Query own = new Query(ours, shape, variant);
    Row hash = own.hash();
    Map<String, Callable<Race.Lap>> others = new LinkedHashMap<>();
    for (Side peer : isFirst ? peers : peers.subList(0, 2)) {
      Query query = new Query(peer, shape, variant);
      Race.checkEqual(name, hash, query.hash());
      others.put(peer.name, Race.timed(query::drain));
    }
    return new Race(isFirst ? 4 : 0, 5).runAgainstEach(name, Race.timed(own::drain), others);
  }

  private static List<Result> against(String peer, List<Result> results) {
    return results.stream().filter(result -> result.peerName().equals(peer)).toList();
  }

  private static double geometricMean(List<Result> results, ToDoubleFunction<Result> time) {
    return Math.exp(results.stream().mapToDouble(time).map(Math::log).average().orElseThrow());
  }

  /** A session, with patterns of what its plans must have and must lack. */
  private record Side(String name, SparkSession session, String has, String lacks) {}

  /** One side's query. Its files are listed once, and it is planned for each run. */
  private static final class Query {
    private final String shape;
    private final Dataset<Row> table;

    Query(Side side, String shape, String variant) {
      this.shape = shape;
      Path directory = Workspace.SHAPES.resolve(shape.equals(PRUNED) ? "nested" : shape);
      table = side.session.read().parquet(directory.resolve(variant).toString());
      Sessions.checkPlan(rows(), side.has, side.lacks);
    }

    private Dataset<Row> rows() {
      return switch (shape) {
        case PRUNED -> table.select("customer.name", "customer.place.latitude", "items.price");
        case "selective" -> table.where("account = " + ACCOUNT);
        default -> table.select("*");
      };
    }

    Row hash() {
      return rows().selectExpr("sum(hash(*))").first();
    }

    /** Has every value put into Spark's rows, as the noop sink does, and counts them. */
    long drain() {
      return rows().queryExecution().toRdd().count();
    }
  }
}
