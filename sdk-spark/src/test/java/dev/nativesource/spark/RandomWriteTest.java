package dev.nativesource.spark;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.MetadataBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Seeded writes of Spark's Parquet leave the same files, or fail alike, with replace on and off.
 */
class RandomWriteTest extends FileTest {
  private static final int SEEDS = Integer.getInteger("seeds", 16);
  private static final String REPLACE = "spark.sql.dataSource.native.replace";
  private static final String PARQUET = "spark.sql.parquet.";
  private static final String UUID = "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  private static final String MODES = "CORRECTED|CORRECTED|CORRECTED|LEGACY|LEGACY|EXCEPTION";

  /** Each has a type, and then values. */
  private static final List<String> LEAVES =
      List.of(
          "boolean|true|false",
          "tinyint|-128|0|127",
          "smallint|-32768|1|32767",
          "int|-2147483648|id|2147483647",
          "bigint|-9223372036854775808|id * id|9223372036854775807",
          "float|'NaN'|'-0.0'|0|'Infinity'|id / 7",
          "double|'NaN'|'-0.0'|0|'-Infinity'|id / 7",
          "decimal(9,2)|-9999999.99|id|0.01",
          "decimal(18,4)|99999999999999.9999|-id|0",
          "decimal(19,0)|-9999999999999999999|id",
          "decimal(38,10)|9999999999999999999999999999.9999999999|-id|0",
          "string|''|id|'é😀'|repeat('long ', 40)",
          "string|X'FF'|X'61C328'|X'00'|'a'|concat(repeat('z', 63), string(X'E282'))",
          "binary|X''|X'FFFE'|string(id)",
          "date|'1970-01-01'|'9999-12-31'|date_from_unix_date(int(id))",
          "date|'0001-01-01'|'1582-10-10'|'2025-06-02'",
          "timestamp|'1969-12-31 23:59:59.999999'|'9999-12-31 10:00:00'|timestamp_micros(id)",
          "timestamp|'0001-01-02'|'1880-01-01 10:00:00.5'|timestamp_seconds(-70000000000)",
          "timestamp_ntz|'1500-03-01 10:00:00.123456'|'2025-06-02'",
          "interval year to month|INTERVAL '-1-2' YEAR TO MONTH|INTERVAL '0' YEAR",
          "interval hour|INTERVAL '7' HOUR|INTERVAL '-1' DAY");

  private static final Map<String, String> SETTINGS =
      new TreeMap<>(
          Map.of(
              "spark.sql.session.timeZone",
              "UTC|UTC|America/Los_Angeles|+03:00",
              "spark.sql.adaptive.enabled",
              "true|false",
              "spark.sql.optimizer.plannedWrite.enabled",
              "true|true|true|false",
              "spark.sql.maxConcurrentOutputFileWriters",
              "0|0|0|2",
              PARQUET + "datetimeRebaseModeInWrite",
              MODES,
              PARQUET + "int96RebaseModeInWrite",
              MODES,
              PARQUET + "outputTimestampType",
              "INT96|TIMESTAMP_MICROS|TIMESTAMP_MILLIS",
              PARQUET + "fieldId.write.enabled",
              "true|true|false",
              PARQUET + "writeLegacyFormat",
              "false|".repeat(15) + "true",
              PARQUET + "compression.codec",
              "snappy|zstd|gzip|uncompressed|lz4|lz4_raw"));

  /** Spark heeds some of these, and passes over others that the library knows. */
  private static final String OPTIONS =
      String.join(
          "|",
          "comment=none",
          "compression=GZIP",
          "compression=unknown",
          "maxRecordsPerFile=70",
          "outputTimestampType=TIMESTAMP_MILLIS",
          "datetimeRebaseModeInWrite=LEGACY",
          "timeZone=Asia/Tokyo",
          "parquet.compression=zstd",
          "parquet.enable.dictionary=false",
          "parquet.page.row.count.limit=16",
          "parquet.summary.metadata.level=ALL",
          "parquet.bloom.filter.enabled#c0=true",
          PARQUET + "outputTimestampType=TIMESTAMP_MILLIS");

  private enum Kind {
    SAVE,
    COPY,
    SHUFFLE,
    BUCKETS,
    CREATE,
    INSERT,
    DIRECTORY,
    STREAM
  }

  private record Write(Kind kind, List<Column> columns, String key, Map<String, String> options) {}

  /** The files and the rows that Spark reads from them, or else the conditions of a failure. */
  private record Outcome(List<String> files, List<String> rows, List<String> conditions) {}

  private Random random;
  private int nativeFiles;

  @BeforeEach
  void prepareSession() {
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    spark.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    // Otherwise Spark refuses its own files when it has left out their ids.
    spark.conf().set(PARQUET + "fieldId.read.ignoreMissing", true);
    spark.conf().set("spark.sql.legacy.allowHashOnMapType", true);
    spark.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic");
  }

  @Test
  void writesWhatSparkWrites() throws IOException {
    int succeeded = 0;
    int wentNative = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      // Neighbouring seeds would begin with nearly the same numbers.
      random = new Random(new Random(seed).nextLong());
      Map<String, String> settings = new TreeMap<>();
      SETTINGS.forEach((key, values) -> settings.put(key, any(values)));
      settings.forEach(spark.conf()::set);
      Write write = anyWrite(Kind.values()[seed % Kind.values().length]);

      nativeFiles = 0;
      Outcome expected = outcome(write, "", "sparks" + seed);
      assertThat(nativeFiles).isZero();
      Outcome actual = outcome(write, "parquet=native_parquet", "ours" + seed);
      String description = "seed %d: %s with %s".formatted(seed, write, settings);
      assertThat(actual.conditions()).as(description).isEqualTo(expected.conditions());
      assertThat(actual.files()).as(description).isEqualTo(expected.files());
      assertThat(actual.rows()).as(description).isEqualTo(expected.rows());
      succeeded += expected.conditions().isEmpty() ? 1 : 0;
      wentNative += nativeFiles > 0 ? 1 : 0;
    }
    assertThat(wentNative)
        .as("native writes, of %d without errors", succeeded)
        .isGreaterThan(SEEDS / 2);
  }

  private String any(String choices) {
    String[] all = choices.split("\\|", -1);
    return all[random.nextInt(all.length)];
  }

  private Write anyWrite(Kind kind) {
    List<Column> columns = new ArrayList<>(List.of(expr("id")));
    for (int i = 0, count = 1 + random.nextInt(4); i < count; i++) {
      var notes = new MetadataBuilder();
      if (random.nextBoolean()) {
        notes.putLong("parquet.field.id", 10 + i).putString("comment", "é \"" + i);
      }
      columns.add(expr(anyValue(2)).as("c" + i, notes.build()));
    }
    String key = any("||int(id % 3)|elt(int(id % 4) + 1, '', 'a/b', null, 'é')");
    if (!key.isEmpty() && kind != Kind.DIRECTORY) {
      columns.add(expr(key).as("k"));
    } else {
      key = "";
    }
    String[] option = any(OPTIONS).split("=", -1);
    return new Write(kind, columns, key, Map.of(option[0], option[1]));
  }

  /** Returns SQL for a value that depends on {@code id}. */
  private String anyValue(int depth) {
    String value =
        switch (depth == 0 ? 0 : random.nextInt(7)) {
          case 1 -> "slice(array_repeat(%s, 3), 1, %s)".formatted(anyValue(depth - 1), below(4));
          case 2 -> "map(string(X'FF'), %1$s, string(id), %1$s)".formatted(anyValue(depth - 1));
          case 3 -> "named_struct('a b', %s, 'É.', %s)".formatted(anyValue(depth - 1), anyValue(0));
          default -> anyLeaf();
        };
    return random.nextBoolean() ? value : "if(%s = 0, null, %s)".formatted(below(4), value);
  }

  private String anyLeaf() {
    String[] parts = LEAVES.get(random.nextInt(LEAVES.size())).split("\\|", -1);
    var sql = new StringBuilder("CASE " + below(parts.length - 1));
    for (int i = 1; i < parts.length; i++) {
      sql.append(i + 1 < parts.length ? " WHEN %d THEN".formatted(i) : " ELSE");
      sql.append(" CAST(%s AS %s)".formatted(parts[i], parts[0]));
    }
    return sql + " END";
  }

  private String below(int bound) {
    return "pmod(hash(id, %d), %d)".formatted(random.nextInt(1000), bound);
  }

  private Outcome outcome(Write write, String replace, String name) throws IOException {
    spark.conf().set(REPLACE, replace);
    try {
      run(write, name);
    } catch (Exception e) {
      awaitTasks();
      List<String> conditions =
          causes(e).stream()
              .filter(SparkThrowable.class::isInstance)
              .map(cause -> Sparks.condition((SparkThrowable) cause))
              .filter(Objects::nonNull)
              .toList();
      // Some errors of Spark 3.5 have no condition.
      return new Outcome(
          List.of(), List.of(), conditions.isEmpty() ? List.of(e.toString()) : conditions);
    } finally {
      spark.conf().unset(REPLACE);
      spark.sql("DROP TABLE IF EXISTS " + name);
    }
    List<String> rows =
        spark
            .read()
            .parquet(path(name))
            .selectExpr(
                "_metadata.file_name", "_metadata.row_index", "xxhash64(*)", "string(struct(*))")
            .collectAsList()
            .stream()
            .map(row -> row.toString().replaceAll(UUID, ""))
            .sorted()
            .toList();
    return new Outcome(describeFiles(directory.resolve(name)), rows, List.of());
  }

  private void run(Write write, String name) throws Exception {
    Column[] columns = write.columns().toArray(Column[]::new);
    Dataset<Row> rows = spark.range(0, 200, 1, 2).select(columns);
    rows.createOrReplaceTempView("input");
    String[] keys = write.key().isEmpty() ? new String[0] : new String[] {"k"};
    var option = write.options().entrySet().iterator().next();
    String using =
        "USING parquet OPTIONS ('%s' '%s')".formatted(option.getKey(), option.getValue());
    String create =
        "CREATE TABLE %s %s %s LOCATION '%s' AS SELECT * FROM input"
            .formatted(name, using, keys.length == 0 ? "" : "PARTITIONED BY (k)", path(name));
    switch (write.kind()) {
      case SAVE -> save(rows, write, keys, name);
      case COPY -> {
        rows.coalesce(1).write().parquet(path(name + "-input"));
        save(spark.read().parquet(path(name + "-input")), write, keys, name);
      }
      case SHUFFLE -> save(rows.repartition(2, expr("id")), write, keys, name);
      case BUCKETS -> {
        var writer = rows.write().options(write.options()).partitionBy(keys).bucketBy(2, "id");
        (columns.length % 2 == 0 ? writer : writer.sortBy("id"))
            .option("path", path(name))
            .saveAsTable(name);
      }
      case CREATE -> spark.sql(create);
      case INSERT -> {
        spark.sql(create + " WHERE false");
        spark.sql("INSERT OVERWRITE %s SELECT * FROM input WHERE id < 150".formatted(name));
        spark.sql("INSERT INTO %s SELECT * FROM input WHERE id >= 150".formatted(name));
      }
      case DIRECTORY ->
          spark.sql(
              "INSERT OVERWRITE DIRECTORY '%s' %s SELECT * FROM input"
                  .formatted(path(name), using));
      case STREAM -> {
        spark.range(0, 200, 1, 1).write().json(path(name + "-input"));
        spark
            .readStream()
            .schema("id long")
            .json(path(name + "-input"))
            .select(columns)
            .writeStream()
            .options(write.options())
            .option("checkpointLocation", path(name + "-checkpoint"))
            .partitionBy(keys)
            .trigger(Trigger.AvailableNow())
            .format(SPARKS)
            .start(path(name))
            .awaitTermination();
      }
    }
  }

  private void save(Dataset<Row> rows, Write write, String[] keys, String name) {
    rows.write().options(write.options()).partitionBy(keys).parquet(path(name));
  }

  /** Hidden files count too. Spark has verified the checksums among them by now. */
  private List<String> describeFiles(Path root) throws IOException {
    List<String> descriptions = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        descriptions.add(
            String.join(
                " ",
                root.relativize(file).toString().replaceAll(UUID, ""),
                PosixFilePermissions.toString(Files.getPosixFilePermissions(file)),
                file.toString().endsWith(".parquet") ? describeFooter(file) : ""));
      }
    }
    return descriptions.stream().sorted().toList();
  }

  private String describeFooter(Path file) throws IOException {
    try (var reader = openParquet(file)) {
      FileMetaData footer = reader.getFileMetaData();
      nativeFiles += footer.getCreatedBy().contains("native_parquet") ? 1 : 0;
      var codecs = reader.getRowGroups().stream().map(it -> it.getColumns().get(0).getCodec());
      return "%s %s %s"
          .formatted(
              footer.getSchema(), new TreeMap<>(footer.getKeyValueMetaData()), codecs.toList());
    }
  }
}
