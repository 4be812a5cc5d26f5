package dev.nativesource.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.LoadException;
import dev.nativesource.internal.packaging.Platforms;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the checker as its users do, with the library in real workers. */
class ConformanceTest {
  @TempDir Path directory;

  @Test
  void aSoundSourcePassesEveryCheckAndLeavesNoWorker() throws IOException {
    List<Result> heard = new ArrayList<>();
    Map<String, String> chatty =
        Runs.with(
            Runs.lines(directory, "none"),
            "on.initial_offset",
            "print x78 on_thread log 2 x78 log_forever");

    Report report =
        Runs.inWorker(chatty).withScratch(Runs.scratch(directory, "none")).run(heard::add);

    EnumSet<Check> undeclared = EnumSet.of(Check.ARROW_SCHEMA, ClaimsTest.CLAIMS);
    Runs.assertPasses(report, EnumSet.complementOf(undeclared).toArray(Check[]::new));
    assertThat(report.withStatus(Result.Status.SKIPPED))
        .extracting(Result::check)
        .containsExactlyElementsOf(undeclared);
    assertThat(Runs.resultOf(report, Check.ARROW_SCHEMA))
        .hasToString("arrow-schema skipped: it does not declare arrow types");
    assertThat(heard).isEqualTo(report.results());
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  @Test
  void aCrashOrAHangFailsItsCheckAndTheRunGoesOn() throws IOException {
    Map<String, String> options = Runs.lines(directory, "needs_loader");
    options = Runs.with(options, "on.unknown_call", "exit 3");
    options = Runs.with(options, "on.prune_columns", Commands.log(1, "last words") + " segfault");
    options = Runs.with(options, "on.initial_offset", "sleep 600000");

    Report report =
        Runs.inWorker(options)
            .withTimeout(Duration.ofSeconds(8))
            .withScratch(Runs.scratch(directory, "none"))
            .only(
                Check.UNKNOWN_FIELDS,
                Check.PROJECTIONS,
                Check.ADMISSION_CONTROL,
                Check.SCRATCH,
                Check.THREADS)
            .run();

    assertThat(report.withStatus(Result.Status.FAILED))
        .extracting(Result::check)
        .containsExactly(
            Check.UNKNOWN_FIELDS, Check.PROJECTIONS, Check.STREAM_REPLAY, Check.THREADS);
    assertThat(Runs.resultOf(report, Check.UNKNOWN_FIELDS).detail())
        .isEqualTo("it crashed during an unknown call: the worker exited with status 3");
    assertThat(Runs.resultOf(report, Check.PROJECTIONS).detail())
        .startsWith("it crashed during PruneColumns: the worker died of SIGSEGV")
        .contains("\nlast words");
    assertThat(Runs.resultOf(report, Check.PROJECTIONS).request()).isEqualTo("SELECT count(*)");
    assertThat(Runs.resultOf(report, Check.STREAM_REPLAY).detail())
        .isEqualTo("it hung during InitialOffset, for more than 8 s");
    assertThat(Runs.resultOf(report, Check.ADMISSION_CONTROL))
        .hasToString("admission-control skipped: stream-replay failed");
    assertThat(Runs.resultOf(report, Check.SCRATCH).status()).isEqualTo(Result.Status.PASSED);
    assertThat(Runs.resultOf(report, Check.THREADS).detail()).contains("SIGABRT");
    assertThat(ProcessHandle.current().children()).isEmpty();
    assertThatThrownBy(report::assertPassed)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("projections failed: it crashed")
        .hasMessageContaining("Request: SELECT count(*)");
  }

  @Test
  void aRequestThatCrashesIsShrunkToo() throws IOException {
    Report report =
        Runs.inWorker(Runs.lines(directory, "crashes_on_in")).only(Check.EXACT_FILTERS).run();

    Result failure = Runs.onlyFailure(report, Check.EXACT_FILTERS);
    assertThat(failure.detail())
        .startsWith("it crashed during PushPredicates: the worker died of SIGABRT");
    assertThat(failure.request()).matches("SELECT \\* WHERE \\w+ IN \\([^,]+\\)");
  }

  @Test
  void stateThatOnlyOneProcessHasIsFound() throws IOException {
    Report report =
        Runs.inWorker(Runs.lines(directory, "state_in_memory"))
            .withScratch(Runs.scratch(directory, "epochs_in_memory"))
            .only(Check.FRESH_PROCESS, Check.EPOCHS)
            .run();

    assertThat(report.withStatus(Result.Status.FAILED))
        .extracting(Result::toString)
        .satisfiesExactly(
            read ->
                assertThat(read)
                    .startsWith(
                        "fresh-process failed: expected 3 rows but found 0 rows in a fresh process"),
            write ->
                assertThat(write)
                    .contains("3 rows too many")
                    .endsWith("write epoch 1 again in a fresh process, and commit it"));
  }

  @Test
  void anEndlessSourceIsSampled() {
    Map<String, String> endless =
        Map.of("shape", "nulls4", "batches", "1000000000000", "partitions", "1000");

    Report report =
        Runs.inWorker(endless)
            .withSampleRows(2000)
            .only(Check.CONCURRENT_READS, Check.LIMITS)
            .run();

    Runs.assertPasses(report, Check.CONCURRENT_READS, Check.LIMITS);
    assertThat(Runs.resultOf(report, Check.BATCHES).detail()).matches("the first [\\d,]+ rows");
    assertThat(Runs.resultOf(report, Check.LIMITS).detail())
        .contains("against the first 2,000 rows");
  }

  @Test
  void aLostRowIsFoundInASourceThatIsLargerThanTheSample() throws IOException {
    Report report =
        Runs.inWorker(Runs.lines(directory, "open_bound"))
            .withSampleRows(5)
            .only(Check.PREDICATES)
            .run();

    assertThat(Runs.onlyFailure(report, Check.PREDICATES).detail()).startsWith("it lost");
  }

  @Test
  void aPackagedSourceWithoutASchemaIsCheckedWithTheUsers() throws IOException {
    Path jar = directory.resolve("source.sparkpkg");
    try (var zip = new ZipOutputStream(Files.newOutputStream(jar))) {
      zip.putNextEntry(new ZipEntry("spark-native-datasource.json"));
      zip.write(
          "{\"abiVersion\":1,\"dataSources\":[\"Packed\"],\"libraries\":{\"%s\":\"%s\"}}"
              .formatted(Platforms.CURRENT, TestLibrary.FILE_NAME)
              .getBytes(UTF_8));
      zip.putNextEntry(new ZipEntry(TestLibrary.FILE_NAME));
      Files.copy(TestLibrary.file(), zip);
    }
    Discovery discovery =
        Discovery.standard().withPackages(List.of(jar)).withExtractionDirectory(directory);
    Script script = new Script().sends(RawArrays.struct(RawArrays.longs(4, 5).named("n")));

    Report report =
        Conformance.of("packed", script.options(), discovery)
            .withSchema(SourceSchema.of(Column.required("n", ColumnType.LONG)))
            .withScratch(Runs.scratch(directory, "none"))
            .only(Check.BATCHES, Check.APPEND)
            .run();

    Runs.assertPasses(report, Check.BATCHES, Check.APPEND);
    assertThat(Runs.resultOf(report, Check.SCHEMA).status()).isEqualTo(Result.Status.SKIPPED);
  }

  @Test
  void nothingIsWrittenNorCommittedWithoutAScratchDestination() throws IOException {
    Map<String, String> options = Runs.lines(directory, "none");
    for (String step : List.of("open_writer", "open_data_writer", "commit_offset")) {
      options = Runs.with(options, "on." + step, Commands.fail("not allowed"));
    }

    for (Check check : List.of(Check.OVERWRITE, Check.EPOCHS, Check.FILE_WRITES)) {
      assertThat(Runs.resultOf(Runs.here(check, options, null), check).detail())
          .isEqualTo("no scratch destination was named");
    }
    Runs.assertPasses(Runs.here(Check.ADMISSION_CONTROL, options, null), Check.ADMISSION_CONTROL);
  }

  @Test
  void aScratchPathThatHoldsDataIsRefused() throws IOException {
    Path file = Path.of(Runs.lines(directory, "none").get("path"));

    for (Object path : List.of(file, directory, directory.toUri(), "file:" + file)) {
      assertThatThrownBy(Runs.inWorker(Map.of()).withScratch(Map.of("PATH", path.toString()))::run)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("holds data");
    }
    assertThatThrownBy(
            Runs.inWorker(Map.of("path", directory.toString()))
                    .withScratch(Runs.scratch(directory, "none"))
                ::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageEndingWith("is inside the source's own path");
  }

  @Test
  void aScratchPathIsJudgedByWhereItLeads() throws IOException {
    Path data = Files.createDirectory(directory.resolve("data [50%]"));
    Runs.lines(data, "none");
    Path link = Files.createSymbolicLink(directory.resolve("link"), data);
    Conformance source = Runs.inWorker(Map.of("path", "file://" + data));

    assertThatThrownBy(source.withScratch(Map.of("path", data + "/new/.."))::run)
        .hasMessageContaining("holds data");
    assertThatThrownBy(source.withScratch(Map.of("path", link + "/new"))::run)
        .hasMessageEndingWith("is inside the source's own path");
  }

  @Test
  void aDestinationInWhichTheSourceFindsRowsIsNeverWritten() {
    Script full =
        new Script()
            .option("shape", "string1")
            .option("capabilities", "1 3 5")
            .on("open_writer", Commands.fail("written"));

    Report report = Runs.here(Check.OVERWRITE, Map.of(), full.options());

    assertThat(Runs.onlyFailure(report, Check.SCRATCH).detail()).contains("holds data");
    assertThat(Runs.resultOf(report, Check.OVERWRITE))
        .hasToString("overwrite skipped: scratch failed");
  }

  @Test
  void anUnknownSourceIsAnErrorAndNoFinding() {
    assertThatThrownBy(Conformance.of("no_such_source", Map.of())::run)
        .isInstanceOf(LoadException.class)
        .hasMessageStartingWith("no_such_source could not be found");
  }
}
