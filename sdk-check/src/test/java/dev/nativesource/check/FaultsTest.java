package dev.nativesource.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A source that works but for one fault fails the check for that, and none that it builds on. */
class FaultsTest {
  @TempDir Path directory;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          drifts                 | REREAD            | found other values in a second read      | partition 0 of SELECT \\*
          shared_cursor          | CONCURRENT_READS  | while other readers were open            | partition 0 of SELECT \\*.*
          refuses_unknown_fields | UNKNOWN_FIELDS    | open BatchReader: field 900              | SELECT \\*
          unordered_nan          | PREDICATES        | such as (d=                              | SELECT \\* WHERE d [<=>]+ [^ ]+
          signed_zero            | PREDICATES        | 0.0                                      | SELECT \\* WHERE .*d [<=>]+ -?0\\.0.{0,3}
          signed_bytes           | PREDICATES        | (s='                                     | SELECT \\* WHERE s [<=>]+ '[^ ]*'
          open_bound             | PREDICATES        | it lost                                  | SELECT \\* WHERE \\w+ <= [^ ]+
          null_is_unknown        | PREDICATES        | =NULL                                    | SELECT \\* WHERE NOT \\(?[ds] <=> .*
          keeps_nulls            | PREDICATES        | completely, but sent                     | SELECT \\* WHERE [ds] [<=>]+ [^ ]+
          short_limit            | LIMITS            | at least 1 row under the limit           | SELECT \\* LIMIT 1
          filter_after_pruning   | EXACT_FILTERS     | more rows than a plain scan has          | SELECT count\\(\\*\\) WHERE \\w+ [<=>]+ [^ ]+
          limit_before_filter    | EXACT_FILTERS     | under the limit but found 0              | SELECT \\* WHERE .* LIMIT [12]
          estimate_consumes      | STATISTICS        | it lost 9 rows                           | SELECT \\*
          unknown_metric         | METRICS           | other, which its source does not define  | partition 0 .* ReportMetrics .*
          falling_metric         | METRICS           | polls fell from 999 to 998               | partition 0 .* ReportMetrics .*
          consumes_range         | STREAM_REPLAY     | 3 rows when the range was planned again  | the offsets after 0 up to 5
          includes_start         | STREAM_REPLAY     | a range that excludes its own start      | the offsets after 5 up to 5
          stalls                 | ADMISSION_CONTROL | the stream would never advance           | at most 1 row of the offsets after 0 up to 5
          admits_too_many        | ADMISSION_CONTROL | answered with 3, which brings 9 rows     | at most 7 rows of the offsets after 0 up to 5
          range_overlap          | FILE_RANGES       | expected 14 rows but found 15 rows       | .* between the bytes \\[0, \\d+, \\d+]
          range_gap              | FILE_RANGES       | expected 14 rows but found 13 rows       | .* between the bytes \\[0, \\d+, \\d+]
          unordered_nan          | FILE_HINTS        | it lost                                  | SELECT \\* WHERE .* in the file lines
          task_publishes         | APPEND            | before the commit it holds 12 rows too   | append again.*
          always_truncates       | APPEND            | after the commit it has lost 3 rows      | append again.*
          abort_commits          | ABORT             | after the abort it holds 3 rows too many | .* abort the write
          early_truncate         | OVERWRITE         | before the commit it has lost            | overwrite, and abort
          ignores_truncate       | OVERWRITE         | after the commit it holds                | overwrite, and commit
          repeats_epoch          | EPOCHS            | after the second commit it holds 3 rows  | commit epoch 0 again.*
          ignores_query          | EPOCHS            | after the commit it has lost 3 rows      | commit epoch 0 of another query.*
          keeps_file             | FILE_WRITES       | still there after AbortDataWriter        | write a file, and abort it
          appends_to_file        | FILE_WRITES       | in the file it holds 3 rows too many     | write a file that exists
          opens_locations        | HOST_READS        | it read nothing through the host         | SELECT \\* through the host
          strips_scheme          | HOST_READS        | it read nothing through the host         | SELECT \\* through the host
          misses_last_byte       | HOST_READS        | but found 13 rows through the host       | SELECT \\* through the host
          leaves_open            | HOST_READS        | /lines open when its handle closed       | SELECT \\* through the host
          leaks_on_failure       | HOST_READS        | /lines open when its handle closed       | .* which fails its request \\d+
          ignores_failed_read    | HOST_READS        | no error, when a read of lines failed    | .* which fails its request \\d+
          skips_unopened_file    | HOST_READS        | rows and no error, when a                | .* which fails its request \\d+
          drops_host_text        | HOST_READS        | text: open PartitionReader: no luck      | .* which fails its request \\d+
          opens_locations        | HOST_WRITES       | it finished no file through the host     | .* through the host, and commit it
          ignores_failed_upload  | HOST_WRITES       | no whole file and no error, when the fin | .* commit it, which fails its request 3
          drops_host_text        | HOST_WRITES       | left out the host's text                 | .* commit it, which fails its request 3
          leaves_open            | HOST_WRITES       | /lent open when its handle closed        | .* commit it, which fails its request \\d
          finishes_on_abort      | HOST_WRITES       | it finished the file                     | .* through the host, and abort it
          """)
  void findsTheFault(String fault, Check check, String detail, String request) throws IOException {
    Report report = Runs.here(check, Runs.lines(directory, fault), Runs.scratch(directory, fault));

    Result failure = Runs.onlyFailure(report, check);
    assertThat(failure.detail()).contains(detail);
    assertThat(failure.request()).matches(request);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "always_truncates, APPEND",
    "abort_commits, ABORT",
    "early_truncate, OVERWRITE",
    "ignores_truncate, OVERWRITE",
    "repeats_epoch, EPOCHS"
  })
  void judgesASinkThatCannotReadByItsFiles(String fault, Check check) {
    Map<String, String> scratch =
        Runs.with(Runs.scratch(directory, fault), "capabilities", "3 4 5");

    assertThat(Runs.onlyFailure(Runs.here(check, Map.of(), scratch), check).detail())
        .contains("such as check-row-");
  }

  @ParameterizedTest
  @CsvSource({"2, SELECT * through the host", "0, SELECT * in the file lines through the host"})
  void lendsFilesToAStreamAndToAFormat(String capabilities, String request) throws IOException {
    Map<String, String> options =
        Runs.with(Runs.lines(directory, "ignores_failed_read"), "capabilities", capabilities);

    Result failure = Runs.onlyFailure(Runs.here(Check.HOST_READS, options, null), Check.HOST_READS);

    assertThat(failure.detail()).endsWith("and no error, when a read of lines failed");
    assertThat(failure.request()).startsWith(request);
  }

  @Test
  void rowsMayHoldTheirLocation() throws IOException {
    Report report = Runs.here(Check.HOST_READS, Runs.lines(directory, "names_location"), null);

    Runs.assertPasses(report, Check.HOST_READS);
    assertThat(Runs.resultOf(report, Check.HOST_READS).detail()).contains("were only counted");
  }

  @Test
  void checksTheRowsOfASourceThatOnlyStreams() throws IOException {
    Map<String, String> options = Runs.with(Runs.lines(directory, "drifts"), "capabilities", "2");

    assertThat(Runs.onlyFailure(Runs.here(Check.REREAD, options, null), Check.REREAD).request())
        .isEqualTo("partition 0 of the offsets after 0 up to 5");
  }

  @Test
  void checksTheRowsOfASourceThatOnlyReadsFiles() throws IOException {
    Map<String, String> options = Runs.with(Runs.lines(directory, "drifts"), "capabilities", "0");

    assertThat(Runs.onlyFailure(Runs.here(Check.REREAD, options, null), Check.REREAD).request())
        .isEqualTo("partition 0 of SELECT * in the file lines");
  }
}
