package dev.nativesource.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.testlibrary.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A check that had nothing to judge is skipped, never passed. */
class VerdictsTest {
  @TempDir Path directory;

  private static void assertSkipped(Report report, Check check, String detail) {
    report.assertPassed();
    Result result = Runs.resultOf(report, check);
    assertThat(result.status()).as("%s", result).isEqualTo(Result.Status.SKIPPED);
    assertThat(result.detail()).contains(detail);
  }

  @ParameterizedTest
  @EnumSource(names = {"BATCHES", "REREAD", "CONCURRENT_READS", "FRESH_PROCESS", "STREAM_REPLAY"})
  void partitionsWithoutRows(Check check) {
    Map<String, String> options = Map.of("shape", "string1", "batches", "0", "capabilities", "1 2");

    assertSkipped(Runs.here(check, options, null), check, "no rows");
  }

  @Test
  void aFileWithoutRows() throws IOException {
    Map<String, String> options = Runs.lines(directory, "range_gap");
    Files.writeString(Path.of(options.get("path")), "no whole line");

    assertSkipped(Runs.here(Check.FILE_RANGES, options, null), Check.FILE_RANGES, "no rows");
  }

  @ParameterizedTest
  @CsvSource({
    "filter_after_pruning, EXACT_FILTERS, open_reader",
    "estimate_consumes, STATISTICS, open_reader",
    "falling_metric, METRICS, open_partition"
  })
  void anExtensionThatOnlyTheSourceLists(String fault, Check check, String step)
      throws IOException {
    Map<String, String> options = Runs.with(Runs.lines(directory, fault), "on." + step, "silence");

    assertSkipped(Runs.here(check, options, null), check, "reader does not list the extension");
  }

  @Test
  void aDestinationThatIsNeitherLocalNorRead() {
    Map<String, String> scratch =
        Map.of("shape", "string1", "capabilities", "1 3", "on.open_reader", Commands.fail("no"));

    assertSkipped(Runs.here(Check.SCRATCH, Map.of(), scratch), Check.SCRATCH, "cannot see");
  }

  @Test
  void aSinkThatLeavesItsPathEmptyIsNotOverwritten() {
    Map<String, String> scratch = Map.of("capabilities", "3 5", "path", directory.toString());

    assertSkipped(
        Runs.here(Check.OVERWRITE, Map.of(), scratch), Check.OVERWRITE, "it is not overwritten");
  }

  @Test
  void aFormatThatOnlyWritesIsJudgedByItsText() {
    var format =
        Extensions.OpenReplyCompanion.newBuilder().addExtensions(Extension.EXTENSION_FILE_FORMAT);
    format.getFileFormatBuilder().setWritable(true);
    Map<String, String> faulty =
        Runs.with(
            Runs.scratch(directory, "appends_to_file"),
            "on.open_source",
            Commands.reply(Messages.OpenReply.newBuilder(), format));

    Report report = Runs.here(Check.FILE_WRITES, Map.of(), faulty);

    assertThat(Runs.onlyFailure(report, Check.FILE_WRITES).detail())
        .startsWith("in the file it holds 3 rows too many, such as check-row-");
  }
}
