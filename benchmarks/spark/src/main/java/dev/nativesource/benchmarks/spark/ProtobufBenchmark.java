package dev.nativesource.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.protobuf.functions.from_protobuf;
import static org.apache.spark.sql.protobuf.functions.to_protobuf;

import com.google.protobuf.CodedOutputStream;
import dev.nativesource.benchmarks.Race;
import dev.nativesource.benchmarks.Result;
import dev.nativesource.benchmarks.Workspace;
import dev.nativesource.discovery.PackageWriter;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.StorageLevel;

/** Decodes the same messages from files and from a cached column, and hashes all their fields. */
public final class ProtobufBenchmark {
  private static final String OURS = "native_protobuf";
  private static final String MESSAGE = "benchmark.Order";
  private static final String DESCRIPTOR =
      Workspace.ROOT.resolve("benchmarks/spark/target/order.desc").toString();
  private static final long MESSAGES = Long.getLong("messages", 5_000_000);
  private static final int PARTITIONS = 2;

  /** The hashes make lengths and choices as hard to predict as they are in real data. */
  private static final String ORDER =
      """
      named_struct(
        'id', id,
        'placed', timestamp_micros(1700000000000000 + id * 1234567),
        'status', element_at(array('OPEN', 'SHIPPED', 'RETURNED'), 1 + pmod(hash(id, 1), 3)),
        'total', pmod(hash(id, 2), 100000) / 100D,
        'gift', pmod(hash(id, 3), 10) = 0,
        'customer', named_struct(
          'id', pmod(xxhash64(id), 1000000),
          'name', concat('Customer ', pmod(xxhash64(id), 1000000)),
          'address', named_struct(
            'city', element_at(array('Lima', 'Zürich', 'Kuala Lumpur', 'Nairobi'), 1 + pmod(hash(id, 4), 4)),
            'postcode', pmod(hash(id, 5), 100000))),
        'items', transform(sequence(0, pmod(hash(id, 6), 3)), item -> named_struct(
          'sku', concat('SKU-', pmod(hash(id, item, 7), 50000)),
          'quantity', 1 + pmod(hash(id, item, 8), 200),
          'price', CAST(pmod(hash(id, item, 9), 10000) / 100 AS FLOAT))),
        'coupons', transform(sequence(0, pmod(hash(id, 10), 4)), coupon -> pmod(hash(id, coupon), 20000)),
        'labels', map('channel', IF(pmod(hash(id, 11), 2) = 0, 'web', 'store')),
        'card', IF(hash(id, 12) < 0, concat('****', pmod(hash(id, 13), 10000)), NULL),
        'account', IF(hash(id, 12) < 0, NULL, pmod(xxhash64(id, 14), 10000000000)))
      """;

  private ProtobufBenchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path packaged = Workspace.BUILT.resolve(OURS + ".sparkpkg");
    Path library = Workspace.RUST.resolve(System.mapLibraryName("spark_datasource_" + OURS));
    new PackageWriter(List.of(OURS))
        .addFileFormat(OURS)
        .add(PackageWriter.currentPlatform(), library)
        .write(packaged);
    String directory = Files.createDirectories(Workspace.BUILT.resolve("orders")).toString();
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.legacy.allowHashOnMapType", true)
            .config("spark.sql.dataSource.native.paths", packaged.toString())
            .getOrCreate()) {
      Dataset<Row> cached =
          spark
              .range(0, MESSAGES, 1, PARTITIONS)
              .select(to_protobuf(expr(ORDER), MESSAGE, DESCRIPTOR).as("bytes"))
              .persist(StorageLevel.MEMORY_ONLY());
      write(cached, directory);
      var files =
          spark.read().format(OURS).option("descriptor", DESCRIPTOR).option("message", MESSAGE);
      var zerosAsZeros = Map.of("emit.default.values", "true");
      var decoded =
          cached
              .select(from_protobuf(col("bytes"), MESSAGE, DESCRIPTOR, zerosAsZeros).as("order"))
              .select("order.*");
      // The optimizer could weaken the peer by decoding a message once for each of its fields.
      String plan = checksums(decoded).queryExecution().optimizedPlan().toString();
      Race.checkEqual("decode", 1, plan.split("from_protobuf", -1).length - 1);
      Result result =
          new Race(2, 5)
              .run(
                  "decode",
                  "from_protobuf over a cached column",
                  Race.timed(() -> checksums(files.load(directory)).first()),
                  Race.timed(() -> checksums(decoded).first()));
      Result.report(arguments[0], List.of(result));
    }
  }

  /** The number of rows, and a hash of all that each column holds. */
  private static Dataset<Row> checksums(Dataset<Row> orders) {
    Stream<String> hashes = Stream.of(orders.columns()).map("bit_xor(xxhash64(%s))"::formatted);
    return orders.selectExpr(Stream.concat(Stream.of("count(*)"), hashes).toArray(String[]::new));
  }

  /** Fills the cache, and writes each of its partitions to a file. */
  private static void write(Dataset<Row> messages, String directory) {
    ForeachPartitionFunction<Row> write =
        rows -> {
          Path file = Path.of(directory, TaskContext.getPartitionId() + ".pb");
          try (OutputStream stream = Files.newOutputStream(file)) {
            CodedOutputStream out = CodedOutputStream.newInstance(stream);
            while (rows.hasNext()) {
              out.writeByteArrayNoTag((byte[]) rows.next().get(0));
            }
            out.flush();
          }
        };
    messages.foreachPartition(write);
  }
}
