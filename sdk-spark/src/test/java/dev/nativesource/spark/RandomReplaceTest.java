package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.spark.RandomTables.Dice;
import dev.nativesource.spark.RandomTables.Field;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Seeded random schemas, layouts, settings and queries give the same rows in the same order, or the
 * same error, with and without the stand-in. {@code -Dseeds=N} runs more, from {@code -DfirstSeed}.
 */
@Timeout(7200)
class RandomReplaceTest extends ReplacingTest {
  private static final int SEEDS = Integer.getInteger("seeds", 16);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);
  private static final int QUERIES = 4;

  private static final String SQL = "spark.sql.";
  private static final String PARQUET = "spark.sql.parquet.";
  private static final String MOSTLY = "true|true|true|false";
  private static final String RARELY = "false|false|false|false|false|false|false|true";

  private static final Map<String, String> WRITER_SETTINGS =
      Map.of(
          PARQUET + "datetimeRebaseModeInWrite", "CORRECTED|CORRECTED|LEGACY",
          PARQUET + "int96RebaseModeInWrite", "CORRECTED|CORRECTED|LEGACY",
          PARQUET + "outputTimestampType", "INT96|TIMESTAMP_MICROS|TIMESTAMP_MILLIS",
          PARQUET + "writeLegacyFormat", "false|false|false|true",
          SQL + "session.timeZone", "UTC|America/Los_Angeles|+01:30");

  private static final Map<String, String> WRITER_OPTIONS =
      Map.of(
          "compression", "snappy|zstd|gzip|uncompressed|lz4",
          "parquet.block.size", "1|4000|134217728",
          "parquet.page.row.count.limit", "30|20000",
          "parquet.enable.dictionary", MOSTLY,
          "parquet.dictionary.page.size", "200|1048576",
          "parquet.page.write-checksum.enabled", MOSTLY,
          "parquet.writer.version", "PARQUET_1_0|PARQUET_1_0|PARQUET_2_0");

  private static final Map<String, String> READER_SETTINGS =
      Map.ofEntries(
          Map.entry(SQL + "session.timeZone", "UTC|Asia/Kolkata|America/Los_Angeles"),
          Map.entry(SQL + "caseSensitive", RARELY),
          Map.entry(SQL + "adaptive.enabled", "true|false"),
          Map.entry(SQL + "codegen.wholeStage", "true|false|false"),
          Map.entry(SQL + "columnVector.offheap.enabled", RARELY),
          Map.entry(SQL + "files.maxPartitionBytes", "128m|128m|6000"),
          Map.entry(SQL + "files.ignoreMissingFiles", "true|false"),
          Map.entry(SQL + "files.ignoreCorruptFiles", RARELY + "|false|false|false|false"),
          Map.entry(SQL + "optimizer.nestedSchemaPruning.enabled", MOSTLY),
          Map.entry(SQL + "legacy.parquet.returnNullStructIfAllFieldsMissing", RARELY),
          Map.entry(PARQUET + "enableVectorizedReader", MOSTLY),
          Map.entry(PARQUET + "enableNestedColumnVectorizedReader", MOSTLY),
          Map.entry(PARQUET + "columnarReaderBatchSize", "4096|37"),
          Map.entry(PARQUET + "filterPushdown", MOSTLY),
          Map.entry(PARQUET + "recordLevelFilter.enabled", RARELY),
          Map.entry(PARQUET + "binaryAsString", RARELY),
          Map.entry(PARQUET + "int96TimestampConversion", RARELY),
          Map.entry(PARQUET + "fieldId.read.enabled", RARELY),
          Map.entry(PARQUET + "datetimeRebaseModeInRead", "CORRECTED|LEGACY|EXCEPTION"),
          Map.entry(PARQUET + "int96RebaseModeInRead", "CORRECTED|LEGACY|EXCEPTION"));

  /** Columns as other programs store them, the types to read them as, and values. */
  private record Foreign(String stored, String types, List<Long> values) {
    Foreign(String stored, String types, long... values) {
      this(stored, types, LongStream.of(values).boxed().toList());
    }
  }

  private static final List<Foreign> FOREIGN =
      List.of(
          new Foreign("int32 x (INTEGER(8, false))", "SMALLINT|TINYINT|INT", 7, 255),
          new Foreign("int32 x (INTEGER(8, true))", "TINYINT|INT", 7, 300),
          new Foreign("int32 x (INTEGER(32, false))", "BIGINT|INT", 7, -1),
          new Foreign("int64 x (INTEGER(64, false))", "DECIMAL(20, 0)|BIGINT", 7, -1),
          new Foreign("int32 x (DATE)", "DATE|TIMESTAMP_NTZ|INT", 7, -200_000),
          new Foreign("int32 x (DECIMAL(3, 1))", "DECIMAL(3, 1)|DECIMAL(12, 2)", 7, 12_345),
          new Foreign("int64 x (DECIMAL(5, 1))", "DECIMAL(5, 1)|DECIMAL(20, 1)", 7, -7),
          new Foreign("int64 x (TIMESTAMP(MILLIS, true))", "TIMESTAMP", 7, -4L << 42, 1L << 62),
          new Foreign("int64 x (TIMESTAMP(MICROS, false))", "TIMESTAMP_NTZ|TIMESTAMP", -1L << 54),
          new Foreign("int64 x (TIMESTAMP(NANOS, true))", "BIGINT|TIMESTAMP", 7000, 7),
          new Foreign("int32 x (TIME(MILLIS, true))", "INT", 7));

  /** The rows of a query as text, or else the conditions of its failure. */
  private record Outcome(List<String> rows, List<String> conditions) {}

  private final List<String> differences = new ArrayList<>();
  private int plans;
  private int nativePlans;
  private int failures;
  private Dice dice;
  private RandomTables tables;

  /** What the current case is made of, for the report of a difference. */
  private List<Object> story;

  @Test
  void givesWhatSparkGives() throws IOException {
    spark.conf().set(SQL + "codegen.factoryMode", "NO_CODEGEN");
    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      dice = new Dice(seed);
      tables = new RandomTables(dice);
      story = new ArrayList<>(List.of("seed " + seed));
      checkTable(directory.resolve("table" + seed));
      checkForeignFile(directory.resolve("foreign" + seed));
    }

    Ranges ranges = takeRanges();
    String counts =
        "%d queries, %d native, %d failing in Spark too; %s"
            .formatted(plans, nativePlans, failures, ranges);
    assertThat(differences).as(counts).isEmpty();
    assertThat(nativePlans).as(counts).isGreaterThan(plans * 3 / 4);
    assertThat(failures).as(counts).isPositive().isLessThan(plans / 3);
    assertThat(ranges.leftToSpark()).as(counts).isPositive().isLessThan(ranges.all() / 4);
  }

  private Map<String, String> choose(Map<String, String> choices) {
    Map<String, String> chosen = new TreeMap<>(choices);
    chosen.replaceAll((key, values) -> dice.any(values));
    story.add(chosen);
    return chosen;
  }

  private void checkTable(Path root) throws IOException {
    List<Field> fields = tables.fields(5, 2);
    boolean partitioned = dice.oneIn(3);
    spark.conf().set(SQL + "codegen.wholeStage", false);
    for (int i = 0, files = 1 + dice.below(3); i < files; i++) {
      String part = "part=" + dice.any("1|2|a%2Fb|1.5|2025-06-02|__HIVE_DEFAULT_PARTITION__");
      write(partitioned ? root.resolve(part) : root, i == 0 ? fields : tables.evolve(fields), i);
    }
    choose(READER_SETTINGS).forEach(spark.conf()::set);
    DataFrameReader reader = spark.read().schema("id BIGINT, " + RandomTables.ddl(fields));
    story.add("read as " + RandomTables.ddl(fields));
    Dataset<Row> table = reader.parquet(root.toString());

    List<String> everything = List.of("*");
    if (dice.oneIn(8)) {
      damage(dice.any(dataFiles(root.toString())));
      // A reader does not notice damage in what it skips, and the two skip different parts.
      compare(table, "true", everything);
      return;
    }
    compare(table, "true", everything);
    for (int i = 1; i < QUERIES; i++) {
      compare(
          table,
          dice.oneIn(4) ? "true" : tables.filter(fields),
          switch (dice.below(6)) {
            case 0 -> everything;
            case 1 -> List.of("count(*)");
            case 2 -> List.of("id", "_metadata." + dice.any("file_block_start|row_index"));
            default -> Stream.generate(() -> tables.selection(fields)).limit(2).toList();
          });
    }
  }

  /** Adds a file whose name depends on nothing but its number. */
  private void write(Path parent, List<Field> fields, int number) throws IOException {
    int rows = Integer.parseInt(dice.any("0|3|400|400|400|900|900|9000"));
    List<String> columns = new ArrayList<>(List.of("id"));
    fields.forEach(field -> columns.add(tables.values(field, rows) + " AS " + field.name()));
    story.add(rows + " rows of " + columns);
    choose(WRITER_SETTINGS).forEach(spark.conf()::set);
    Map<String, String> options = choose(WRITER_OPTIONS);
    if (options.containsValue("PARQUET_2_0")) {
      // Spark's vectorized reader garbles the delta-encoded bytes of such pages.
      options.replace("compression", "uncompressed", "snappy");
    }
    String scratch = path("scratch");
    spark
        .range(0, rows, 1, 1)
        .selectExpr(columns.toArray(String[]::new))
        .write()
        .options(options)
        .mode("overwrite")
        .parquet(scratch);
    Path file = dataFiles(scratch).get(0);
    Path target = Files.createDirectories(parent).resolve(number + ".parquet");
    Files.move(file, target);
    Files.move(checksums(file), checksums(target));
  }

  private static Path checksums(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".crc");
  }

  private void damage(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int place = dice.below(bytes.length);
    String kind = dice.any("deleted|cut|changed|changed");
    story.add(file.getFileName() + " " + kind + " at " + place);
    bytes[place] ^= 0x10;
    switch (kind) {
      case "deleted" -> Files.delete(file);
      case "cut" -> Files.write(file, Arrays.copyOf(bytes, place));
      default -> Files.write(file, bytes);
    }
  }

  private void checkForeignFile(Path file) throws IOException {
    Foreign column = dice.any(FOREIGN);
    long value = dice.any(column.values());
    String type = dice.any(column.types());
    story = new ArrayList<>(List.of(story.get(0), column.stored(), value, type));
    writeForeignFile(
        file,
        "optional " + column.stored() + ";",
        Map.of(),
        row ->
            column.stored().startsWith("int32")
                ? row.append("x", (int) value)
                : row.append("x", value));
    choose(READER_SETTINGS).forEach(spark.conf()::set);
    compare(spark.read().schema("x " + type).parquet(file.toString()), "true", List.of("x"));
  }

  private void compare(Dataset<Row> table, String filter, List<String> columns) {
    // One task meets the files in one order. Bytes keep a string that is not UTF-8.
    Supplier<Dataset<Row>> query =
        () ->
            table
                .where(filter)
                .selectExpr(columns.toArray(String[]::new))
                .coalesce(1)
                .selectExpr("binary(string(struct(*)))");
    Outcome expected = run(query.get());
    Outcome actual =
        replaced(
            () -> {
              Dataset<Row> rows = query.get();
              nativePlans += plan(rows).contains(REPLACED) ? 1 : 0;
              return run(rows);
            });
    plans++;
    failures += expected.conditions().isEmpty() ? 0 : 1;
    if (!actual.equals(expected)) {
      differences.add(
          "%n%s: %s where %s gives %s, but Spark gives %s%n%s"
              .formatted(
                  story.get(0),
                  columns,
                  filter,
                  contrast(actual, expected),
                  contrast(expected, actual),
                  story.stream().skip(1).map(line -> "  " + line).collect(joining("\n"))));
    }
  }

  private static Outcome run(Dataset<Row> query) {
    try {
      return new Outcome(
          firstColumn(query).stream().map(row -> new String((byte[]) row, ISO_8859_1)).toList(),
          List.of());
    } catch (Exception failure) {
      return new Outcome(List.of(), conditions(failure));
    }
  }

  private static String contrast(Outcome one, Outcome other) {
    int row = Arrays.mismatch(one.rows().toArray(), other.rows().toArray());
    return one.conditions().isEmpty()
        ? "%d rows %s"
            .formatted(
                one.rows().size(), one.rows().stream().skip(Math.max(row, 0)).limit(1).toList())
        : one.conditions().toString();
  }
}
