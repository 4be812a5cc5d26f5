package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest {
  @TempDir Path directory;

  private JsonlDirectory sink;

  @BeforeEach
  void nameTheSink() {
    sink = new JsonlDirectory(directory.resolve("out"));
  }

  private Object[] copy(Object... arguments) {
    return Stream.of(
            Stream.of("copy"),
            Stream.of(arguments),
            Stream.of("--to", "cpp_jsonl", "--to-option", sink.option()))
        .flatMap(part -> part)
        .toArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void copiesPartitionsInOrderThenAppendsThenOverwrites(String range) throws IOException {
    assertThat(Run.of(copy(range, "-o", "end=30000", "-o", "partitions=7")).err())
        .isEqualTo("Copied 30,000 rows to cpp_jsonl\n");
    assertThat(sink.lines())
        .isEqualTo(Run.of("read", range, "-o", "end=30000", "--format", "jsonl").lines());

    assertThat(
            Run.of(
                    copy(
                        range,
                        "-o",
                        "end=100",
                        "-o",
                        "partitions=3",
                        "--where",
                        "id > 10",
                        "--limit",
                        1))
                .err())
        .contains("1 row to");
    assertThat(sink.lines()).hasSize(30_001).endsWith("{\"id\":11}");

    assertThat(Run.of(copy(range, "-o", "end=0", "--overwrite")).status()).isZero();
    assertThat(sink.lines()).isEmpty();
    assertThat(sink.strays()).isEmpty();
  }

  @Test
  void printsTheEstimatesAndMetricsOfBothSides() {
    Run copied = Run.of(copy("rust_range", "-o", "end=30000", "-o", "partitions=7", "--metrics"));
    Run read = Run.of("read", "rust_range", "-o", "end=9", "--where", "id > 6", "--metrics");

    assertThat(copied.err().lines())
        .containsSubsequence(
            "rust_range: estimated rows: 30,000",
            "rust_range: estimated size: 240,000 bytes",
            "rust_range: rows generated: 30,000",
            "cpp_jsonl: rows written: 30,000");
    assertThat(read.err()).contains("rust_range: rows generated: 2\n");
    assertThat(read.out()).doesNotContain("generated");
  }

  @Test
  void theSinkSpellsEveryTypeAsTheCommandDoes() throws Exception {
    Path file =
        ParquetFiles.write(
            directory.resolve("types.parquet"),
            """
            SELECT true b, (-128)::TINYINT y, 9223372036854775807 l, 0.5::FLOAT f, 2.25::DOUBLE d, 'NaN'::DOUBLE nan,
              -0.00000001::DECIMAL(38, 10) exact, 'é😀"' s, '\\xFF\\x00'::BLOB bytes, NULL::INT nothing,
              DATE '1582-10-14' AS day, TIMESTAMP '1969-12-31 23:59:59.25' AS wall, TIMESTAMPTZ '2024-01-31 08:00:00Z' AS instant,
              [[1, NULL], [], NULL] list, {'a': 1, 'b': NULL::INT} nested, MAP {1: 'a', 2: NULL} pairs
            """);
    assertThat(Run.of(copy("native_parquet", file)).status()).isZero();
    assertThat(sink.lines())
        .hasSize(1)
        .isEqualTo(Run.of("read", "native_parquet", file, "--format", "jsonl").lines());
  }

  @Test
  void partitionsByColumnsInTheirGivenOrder() throws Exception {
    Path file =
        ParquetFiles.write(
            directory.resolve("in.parquet"),
            "SELECT id, id % 2 = 0 AS even, '0' || id // 3 AS code FROM range(6) t(id)");
    Path table = directory.resolve("table");
    Run copied =
        Run.of(
            "copy",
            "native_parquet",
            file,
            "--to",
            "native_parquet",
            "--to-option",
            "path=" + table,
            "--partition-by",
            "code,even");
    assertThat(copied.err()).isEqualTo("Copied 6 rows to native_parquet\n");
    assertThat(table.resolve("code=%301/even=true")).isNotEmptyDirectory();
    assertThat(
            Run.of("read", "native_parquet", table, "--select", "id,even,code", "--format", "jsonl")
                .lines())
        .containsExactlyInAnyOrderElementsOf(
            Run.of("read", "native_parquet", file, "--format", "jsonl").lines());
  }

  @Test
  void aFailedOverwriteLeavesTheOldDataWhole() throws Exception {
    Run.of(copy("rust_range", "-o", "end=100"));
    Path input = Files.createDirectory(directory.resolve("in"));
    ParquetFiles.write(input.resolve("a.parquet"), "SELECT * FROM range(50000) t(id)");
    ParquetFiles.write(input.resolve("b.parquet"), "SELECT 'text' AS id");
    assertThat(
            Run.of(copy("native_parquet", input, "-o", "partitionBytes=1000", "--overwrite"))
                .error())
        .contains("b.parquet");
    assertThat(sink.sortedIds()).isEqualTo(LongStream.range(0, 100).toArray());
    assertThat(sink.strays()).isEmpty();
  }

  @Test
  void aSignalAbortsTheCopy() throws Exception {
    Run.of(copy("rust_range", "-o", "end=100"));
    try (var child =
        Child.start(
            copy(
                "rust_range",
                "-o",
                "end=" + Long.MAX_VALUE,
                "-o",
                "partitions=2",
                "--overwrite"))) {
      child.await(() -> !sink.strays().isEmpty());
      child.process().destroy();
      assertThat(child.process().waitFor()).isNotZero();
    }
    assertThat(sink.sortedIds()).hasSize(100);
    assertThat(sink.strays()).isEmpty();
  }

  @Test
  void aSourceThatCannotWriteIsRefusedByName() {
    assertThat(Run.of("copy", "rust_range", "-o", "end=1", "--to", "cpp_range").error())
        .contains("cpp_range could not write", "BATCH_WRITE");
    assertThat(Run.of(copy("rust_range", "--follow", "checkpoint", "--overwrite")).error())
        .contains("--overwrite");
    assertThat(Run.of(copy("rust_range", "-o", "end=1", "--partition-by", "id")).error())
        .contains("cpp_jsonl could not partition a write", "PARTITIONED_WRITE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void readFollowsAStreamUpToItsLimit(String range) {
    String now = "start_time=" + System.currentTimeMillis();
    assertThat(
            Run.of(
                    "read",
                    range,
                    "--follow",
                    "-o",
                    "rows_per_second=100",
                    "-o",
                    now,
                    "--where",
                    "id >= 10",
                    "--limit",
                    20,
                    "--format",
                    "jsonl")
                .lines())
        .isEqualTo(LongStream.range(10, 30).mapToObj(id -> "{\"id\":" + id + "}").toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -9223372036854775808 | 9223372036854775807 | id >= 9223372036854775805  | 9223372036854775805 | 2
          -9223372036854775808 | 9223372036854775807 | id <= -9223372036854775807 | -9223372036854775808 | 2
          0                    | 100                 | id > 9223372036854775807   | 0                   | 0
          0                    | 100                 | id IN (7, 8, 9) AND id < 9 | 7                   | 2
          """)
  void bothRangesReachTheEndsOfBigint(long start, long end, String where, long first, int count) {
    for (String range : List.of("rust_range", "cpp_range")) {
      assertThat(
              Run.of(
                      "read",
                      range,
                      "-o",
                      "start=" + start,
                      "-o",
                      "end=" + end,
                      "-o",
                      "partitions=3",
                      "--where",
                      where,
                      "--format",
                      "jsonl")
                  .lines())
          .as(range)
          .isEqualTo(
              LongStream.range(0, count).mapToObj(i -> "{\"id\":" + (first + i) + "}").toList());
    }
  }

  @Test
  void twoCppLibrariesAndTwoCopiesOfOneLoadInEitherOrder() throws Exception {
    Path original = Launcher.discovery().require("cpp_range").file();
    Path copy = Files.copy(original, directory.resolve("copy.so"));
    // The command loads its source and then its sink. A range is no sink, but it has to load to say
    // so.
    for (List<Path> order : List.of(List.of(original, copy), List.of(copy, original))) {
      try (var child =
          Child.start(
              "copy",
              "cpp_range",
              "-o",
              "end=1",
              "--library",
              order.get(0),
              "--to",
              "cpp_range",
              "--to-library",
              order.get(1))) {
        assertThat(child.output()).contains("does not declare BATCH_WRITE");
      }
    }
    try (var child = Child.start(copy("cpp_range", "-o", "end=5"))) {
      assertThat(child.output()).isEqualTo("Copied 5 rows to cpp_jsonl");
    }
    try (var child = Child.start("copy", "cpp_jsonl", sink.path(), "--to", "cpp_range")) {
      assertThat(child.output()).contains("cpp_jsonl could not scan");
    }
  }
}
