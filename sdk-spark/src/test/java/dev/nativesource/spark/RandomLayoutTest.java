package dev.nativesource.spark;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * On both routes, native_parquet gives what Spark's Parquet gives for seeded random directories and
 * sessions, or refuses. {@code -Dseeds=N} runs more.
 */
@Timeout(1800)
class RandomLayoutTest extends FileTest {
  private static final int SEEDS = Integer.getInteger("seeds", 40);
  private static final List<String> ROUTES = List.of(OURS, V2);

  /**
   * A key of directories, its values, and a filter on it.
   *
   * @param text whether Spark wrongly takes its values for numbers
   */
  private record Key(String name, String values, String filter, boolean text) {
    Key(String name, String values, String filter) {
      this(name, values, filter, false);
    }
  }

  private static final List<Key> KEYS =
      List.of(
          new Key("n", "-3|0|7|__HIVE_DEFAULT_PARTITION__", "n >= 0"),
          new Key("month", "01|09|12", "month = 9"),
          new Key("big", "1|4294967296|123456789012345678901", "big > 1"),
          new Key("ratio", "1.5|-0.25|2|1.0E-5|NaN", "ratio < 2"),
          new Key("word", "a|B|a%2Fb|é 1|true|12|2025-13-01", "word <> 'a'"),
          new Key("Born", "1500-01-01|2024-02-29|2025-06-02", "Born < '2025-01-01'"),
          new Key(
              "hour",
              "2025-03-09 02%3A30%3A00|2025-06-02 06%3A00%3A00|2025-11-02 01%3A30%3A00.5|2025-06-02",
              "hour >= '2025-06-02 06:00:00'"),
          new Key("_odd", "1|x", "_odd IS NOT NULL"),
          new Key("zip", "02134|007|+1", "zip = '02134'", true),
          new Key("price", "1.50|1e3|2d", "price <> '1.50'", true));

  private static final String PARQUET = "spark.sql.parquet.";
  private static final String MODES = "CORRECTED|CORRECTED|LEGACY|LEGACY|LEGACY|EXCEPTION";

  private static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry(
                  "spark.sql.session.timeZone", "UTC|America/Los_Angeles|Asia/Kolkata|+03:00"),
              Map.entry("spark.sql.caseSensitive", "false|false|true"),
              Map.entry("spark.sql.timestampType", "TIMESTAMP_LTZ|TIMESTAMP_LTZ|TIMESTAMP_NTZ"),
              Map.entry(
                  "spark.sql.sources.partitionColumnTypeInference.enabled", "true|true|true|false"),
              Map.entry("spark.sql.files.maxPartitionBytes", "128m|128m|700"),
              Map.entry(PARQUET + "mergeSchema", "false|true"),
              Map.entry(PARQUET + "binaryAsString", "false|true"),
              Map.entry(PARQUET + "datetimeRebaseModeInRead", MODES),
              Map.entry(PARQUET + "datetimeRebaseModeInWrite", MODES),
              Map.entry(PARQUET + "int96RebaseModeInWrite", MODES),
              Map.entry(PARQUET + "outputTimestampType", "INT96|TIMESTAMP_MICROS|TIMESTAMP_MILLIS"),
              Map.entry(PARQUET + "compression.codec", "snappy|zstd|gzip|uncompressed|lz4_raw")));

  private record Result(String schema, List<String> rows) {
    Result(Dataset<Row> rows) {
      this(rows.schema().sql(), texts(rows));
    }
  }

  private final Map<String, Integer> successes = new HashMap<>();
  private final List<String> refusals = new ArrayList<>();
  private final SoftAssertions softly = new SoftAssertions();
  private Random random;

  @BeforeEach
  void runWithoutCompiling() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    spark.conf().set("spark.sql.adaptive.enabled", false);
  }

  private String any(String choices) {
    return any(List.of(choices.split("\\|")));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  /** Starts a case, and returns its settings. */
  private Map<String, String> begin(int seed) {
    // Neighbouring seeds would begin with nearly the same numbers.
    random = new Random(new Random(seed).nextLong());
    Map<String, String> settings = new TreeMap<>();
    SETTINGS.forEach((key, values) -> settings.put(key, any(values)));
    settings.forEach(spark.conf()::set);
    return settings;
  }

  private void writeDates(String mode) {
    spark.conf().set(PARQUET + "datetimeRebaseModeInWrite", mode);
    spark.conf().set(PARQUET + "int96RebaseModeInWrite", mode);
  }

  /** Returns files of one table at several stages of its life. */
  private List<Path> writeSamples() throws IOException {
    List<Path> files = new ArrayList<>();
    String day = "DATE'1500-03-01' AS day";
    String at = "TIMESTAMP'1880-01-01 10:00:00' AS at";
    writeDates("CORRECTED");
    files.add(writeFile("samples/a", "1L AS id", "'a' AS name", day, at));
    files.add(writeFile("samples/b", "2L AS id", "DATE'2025-06-02' AS day", "array(1) AS more"));
    files.add(writeFile("samples/c", "3L AS id", "'c' AS NAME"));
    writeDates("LEGACY");
    files.add(writeFile("samples/d", "4L AS id", "'d' AS name", day, at));
    files.add(directory.resolve("samples/e"));
    writeForeignFile(
        last(files),
        "required int64 id; optional int32 day (DATE); optional binary raw;",
        Map.of(),
        row -> row.append("id", 5L).append("day", -200_000).append("raw", "e"));
    return files;
  }

  private void fill(Path parent, List<Key> keys, List<Path> samples) throws IOException {
    Files.createDirectories(parent);
    for (int i = 0, count = 1 + random.nextInt(keys.isEmpty() ? 2 : 3); i < count; i++) {
      if (keys.isEmpty()) {
        add(parent.resolve(any("a|a-1|a.b|B|part-0") + ".parquet"), samples);
      } else {
        Key key = keys.get(0);
        Path child = parent.resolve(key.name() + "=" + any(key.values()));
        fill(child, keys.subList(1, keys.size()), samples);
      }
    }
    if (oneIn(3)) {
      add(parent.resolve(any("_hidden|.hidden|_temporary/0/a|.trash/a|a._COPYING_")), samples);
    }
    if (oneIn(keys.isEmpty() ? 6 : 12)) {
      add(parent.resolve(any("backup/a.parquet|backup/old/a.parquet|stray.parquet")), samples);
    }
  }

  private void add(Path file, List<Path> samples) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, Files.readAllBytes(any(samples)));
  }

  private List<String> paths(Path root, List<Key> keys) throws IOException {
    List<String> children;
    try (Stream<Path> entries = Files.list(root)) {
      children =
          entries
              .filter(entry -> entry.getFileName().toString().matches(".+=.+|\\w.*\\.parquet"))
              .map(Path::toString)
              .sorted()
              .toList();
    }
    return switch (random.nextInt(9)) {
      case 0 -> List.of(root + (keys.isEmpty() ? "/*.parquet" : "/*=*"));
      case 1 -> List.of(root + "/*=*".repeat(keys.size()) + "/{a,B,p}*.parquet");
      case 2 -> List.of(any(children), any(children));
      case 3 -> List.of(any(children));
      default -> List.of(root.toString());
    };
  }

  /** Returns nothing for a refusal, which must be one that Spark or the adapter means. */
  private <T> Optional<T> attempt(String description, Callable<T> work) {
    try {
      return Optional.of(work.call());
    } catch (Exception e) {
      softly.assertThat(causes(e)).as(description).anyMatch(SparkThrowable.class::isInstance);
      refusals.add(description + ": " + last(causes(e)));
    } catch (AssertionError e) {
      // Spark 3.5 has no condition for a layout that it refuses.
      if (Sparks.isAtLeast("4.0") || !e.getMessage().contains("Conflicting")) {
        throw e;
      }
      refusals.add(description + ": " + e);
    }
    return Optional.empty();
  }

  private <T> void compare(String description, String route, T expected, Callable<T> work) {
    attempt(route + " " + description, work)
        .ifPresent(
            actual -> {
              softly.assertThat(actual).as("%s %s", route, description).isEqualTo(expected);
              successes.merge(route, 1, Integer::sum);
            });
  }

  private void assertAgreement(int cases) {
    softly.assertAll();
    for (String route : ROUTES) {
      assertThat(successes.getOrDefault(route, 0))
          .as("the cases that %s did not refuse, of %d: %s", route, cases, refusals)
          .isGreaterThan(cases / 2);
    }
  }

  /** Reads as Spark does when it is told which directories hold text. */
  private static Dataset<Row> loadRightly(DataFrameReader reader, String[] paths) {
    Set<String> texts = KEYS.stream().filter(Key::text).map(Key::name).collect(toSet());
    var schema = new StructType();
    for (StructField column : reader.load(paths).schema().fields()) {
      boolean text = texts.contains(column.name());
      schema = schema.add(column.name(), text ? DataTypes.StringType : column.dataType());
    }
    return reader.schema(schema).load(paths);
  }

  @Test
  void readsWhatSparkReads() throws IOException {
    List<Path> samples = writeSamples();
    for (int seed = 0; seed < SEEDS; seed++) {
      Map<String, String> settings = begin(seed);
      List<Key> keys =
          Stream.generate(() -> any(KEYS)).distinct().limit(random.nextInt(3)).toList();
      Path root = directory.resolve("table" + seed);
      fill(root, keys, samples);
      String[] paths = paths(root, keys).toArray(String[]::new);
      Map<String, String> options = new TreeMap<>();
      switch (random.nextInt(16)) {
        case 0 -> options.put("recursiveFileLookup", "true");
        case 1 -> options.put("basePath", root.toString());
        case 2 -> options.put("pathGlobFilter", "a*");
        case 3 -> options.put("timeZone", "Asia/Tokyo");
        case 4 -> options.put("mergeSchema", any("true|false"));
        default -> {}
      }
      String description =
          "seed %d: %s %s in %s with %s"
              .formatted(seed, List.of(paths), options, layout(root.toString()), settings);

      Dataset<Row> sparks =
          attempt(description, () -> loadRightly(route(SPARKS).options(options), paths))
              .orElse(null);
      String filter = sparks == null ? "true" : filter(List.of(sparks.columns()));
      Result expected =
          sparks == null
              ? null
              : attempt(description, () -> new Result(sparks.where(filter))).orElse(null);
      // A filter may spare one reader the value that the other fails on.
      if (expected != null || filter.equals("true")) {
        for (String route : ROUTES) {
          compare(
              description + " where " + filter,
              route,
              expected,
              () -> new Result(route(route).options(options).load(paths).where(filter)));
        }
      }
    }
    assertAgreement(SEEDS);
  }

  private String filter(List<String> columns) {
    List<String> filters = new ArrayList<>(List.of("true", "id <> 2"));
    if (columns.contains("day")) {
      filters.add(any("day = DATE'1500-03-01'|day < DATE'1422-06-01' OR id = 1|day IS NULL"));
    }
    KEYS.stream()
        .filter(key -> columns.contains(key.name()))
        .map(Key::filter)
        .forEach(filters::add);
    return any(filters);
  }

  /** What a write leaves: the rows that Spark reads, and how the file says that it holds them. */
  private record Written(Result rows, String schema, String codec, Set<String> calendars) {}

  private Written write(String route, Dataset<Row> rows, String path) throws IOException {
    rows.write().format(route).options(options(route)).mode("append").save(path);
    try (var file = openParquet(dataFiles(path).get(0))) {
      return new Written(
          new Result(spark.read().parquet(path)),
          file.getFileMetaData().getSchema().toString(),
          file.getRowGroups().get(0).getColumns().get(0).getCodec().name(),
          file.getFileMetaData().getKeyValueMetaData().keySet().stream()
              .filter(key -> key.contains("legacy"))
              .collect(toSet()));
    }
  }

  @Test
  void writesWhatSparkWrites() {
    int cases = SEEDS / 4;
    for (int seed = 0; seed < cases; seed++) {
      String description = "seed " + seed + " with " + begin(seed);
      Dataset<Row> rows =
          spark
              .range(0, 3, 1, 1)
              .selectExpr(
                  "nullif(id, 1) AS id",
                  "try_cast('%s' AS DATE) AS day".formatted(any("1500-03-01|2025-06-02")),
                  "try_cast('%s 10:00:00.123456' AS TIMESTAMP_LTZ) AS at"
                      .formatted(any("1880-01-01|2025-06-02")));
      String path = path("table" + seed);
      Written expected = attempt(description, () -> write(SPARKS, rows, path)).orElse(null);
      for (String route : ROUTES) {
        compare(description, route, expected, () -> write(route, rows, path + route));
      }
    }
    assertAgreement(cases);
  }
}
