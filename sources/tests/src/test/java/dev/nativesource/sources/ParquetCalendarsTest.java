package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.NativeSource;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dates and timestamps before 1582, in each of Spark's rebase modes. */
@ExtendWith(Spark.class)
class ParquetCalendarsTest {
  /**
   * Each day around the switch and around a leap day of one calendar, and others from the year 1
   * on.
   */
  private static final String ANCIENT =
      """
      SELECT day, timestamp_micros(unix_date(day) * 86400000000 + id * 123456789 % 86400000000) AS instant,
        CAST(day AS TIMESTAMP_NTZ) AS local, array(day, NULL) AS days, date_sub(day, 800000) AS earlier
      FROM (
        SELECT id, date_add(
          CASE WHEN id < 20 THEN DATE '1582-10-01' WHEN id < 40 THEN DATE '1500-01-30' ELSE DATE '0001-01-05' END,
          CAST(IF(id < 40, id, (id - 40) * 1999) AS INT)) AS day
        FROM range(0, 400, 1, 1))
      """;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "CORRECTED, INT96, America/Los_Angeles",
    "CORRECTED, TIMESTAMP_MICROS, UTC",
    "LEGACY, INT96, America/Los_Angeles",
    "LEGACY, TIMESTAMP_MICROS, Asia/Kolkata",
    "LEGACY, TIMESTAMP_MILLIS, UTC",
    "LEGACY, INT96, +05:30"
  })
  void eachReadsWhatTheOtherWrites(String mode, String timestampType, String zone)
      throws IOException {
    SparkSession writing = writingIn(mode, timestampType, zone);
    Path plain =
        Spark.write(
            writingIn("CORRECTED", "TIMESTAMP_MICROS", zone).sql(ANCIENT),
            directory.resolve("plain"));
    Path sparks = Spark.write(writing.read().parquet(plain.toString()), directory.resolve("spark"));
    Path ours = ParquetFormat.of(writing).rewrite(plain, directory.resolve("ours"));

    // The footers decide, so the readers' own modes do not count.
    SparkSession reading =
        Spark.session(
            Map.of(
                "spark.sql.parquet.datetimeRebaseModeInRead", "EXCEPTION",
                "spark.sql.parquet.int96RebaseModeInRead", "EXCEPTION"));
    var expected = Spark.rows(reading.read().parquet(sparks.toString()));
    assertThat(Spark.rows(reading.read().parquet(ours.toString())))
        .hasSize(400)
        .isEqualTo(expected);
    assertThat(ParquetFormat.of(reading).rows(sparks)).isEqualTo(expected);
    assertThat(ParquetFormat.of(reading).rows(ours)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "DATE '1582-10-14', INT96, datetimeRebaseModeInWrite",
    "TIMESTAMP '1899-12-31 23:59:59', INT96, int96RebaseModeInWrite",
    "TIMESTAMP '1899-12-31 23:59:59', TIMESTAMP_MICROS, datetimeRebaseModeInWrite"
  })
  void theModeExceptionRefusesWhatSparkRefuses(String value, String timestampType, String option)
      throws IOException {
    SparkSession strict = writingIn("EXCEPTION", timestampType, "UTC");
    String query = "SELECT " + value + " AS v";
    Path plain = Spark.write(Spark.session(Map.of()).sql(query), directory.resolve("plain"));
    assertThatThrownBy(() -> Spark.write(strict.sql(query), directory.resolve("spark")))
        .hasStackTraceContaining(option);
    assertThatThrownBy(() -> ParquetFormat.of(strict).rewrite(plain, directory.resolve("ours")))
        .hasMessageContainingAll("column 'v'", "'" + option + "' is EXCEPTION");
    assertThat(directory.resolve("ours")).doesNotExist();

    Path later =
        Spark.write(
            strict.sql("SELECT " + value + " + INTERVAL 1 DAY"), directory.resolve("later"));
    var format = ParquetFormat.of(strict);
    assertThat(format.rows(format.rewrite(later, directory.resolve("ours"))))
        .isEqualTo(format.rows(later));
  }

  /** Tries both sides of each step in Spark's tables. */
  @Test
  void everyZoneIsRebasedAsInSpark() throws IOException {
    Path file = directory.resolve("f");
    var longs = SourceSchema.of(Column.optional("v", ColumnType.LONG));
    var instants = SourceSchema.of(Column.optional("v", ColumnType.TIMESTAMP));
    JsonNode zones =
        new ObjectMapper()
            .readTree(
                RebaseDateTime.class.getResourceAsStream("/gregorian-julian-rebase-micros.json"));
    assertThat(zones).hasSizeGreaterThan(600);
    for (JsonNode record : zones) {
      String zone = record.get("tz").asText();
      long[] values =
          record
              .get("switches")
              .valueStream()
              .flatMapToLong(
                  step -> LongStream.of(step.asLong() * 1_000_000 - 1, step.asLong() * 1_000_000))
              .skip(1)
              .toArray();
      var format =
          new ParquetFormat(Map.of("timeZone", zone, "datetimeRebaseModeInWrite", "LEGACY"));
      write(format, instants, values, file);

      long[] stored =
          LongStream.of(values)
              .map(value -> RebaseDateTime.rebaseGregorianToJulianMicros(zone, value))
              .toArray();
      assertThat(format.rows(longs, file)).as(zone).isEqualTo(rows(LongStream.of(stored)));
      assertThat(format.rows(instants, file))
          .as(zone)
          .isEqualTo(
              rows(
                  LongStream.of(stored)
                      .map(value -> RebaseDateTime.rebaseJulianToGregorianMicros(zone, value))));
    }
  }

  private static List<List<Long>> rows(LongStream values) {
    return values.mapToObj(List::of).toList();
  }

  private static void write(ParquetFormat format, SourceSchema schema, long[] values, Path file) {
    try (var allocator = new RootAllocator();
        var batch = VectorSchemaRoot.create(schema.toArrow(), allocator);
        NativeSource source = format.open();
        TaskWriter writer = source.fileFormat().writerFactory(schema).open(file)) {
      for (int row = 0; row < values.length; row++) {
        ((TimeStampVector) batch.getVector(0)).setSafe(row, values[row]);
      }
      batch.setRowCount(values.length);
      writer.write(batch);
      writer.commit();
    }
  }

  private static SparkSession writingIn(String mode, String timestampType, String zone) {
    return Spark.session(
        Map.of(
            "spark.sql.parquet.datetimeRebaseModeInWrite", mode,
            "spark.sql.parquet.int96RebaseModeInWrite", mode,
            "spark.sql.parquet.outputTimestampType", timestampType,
            "spark.sql.session.timeZone", zone));
  }
}
