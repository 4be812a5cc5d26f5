package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.check.Check;
import dev.nativesource.check.Conformance;
import dev.nativesource.check.Report;
import dev.nativesource.check.Result;
import dev.nativesource.check.Result.Status;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "check", description = "Find where a source breaks the contract.")
final class CheckCommand implements Callable<Integer> {
  /** A failure to print must not hide a failed check behind the status of a closed pipe. */
  private final PrintWriter out;

  @Mixin private SourceArguments sourceArguments = new SourceArguments();

  @Option(
      names = "--column",
      paramLabel = "NAME=TYPE",
      converter = ColumnConverter.class,
      description = "A column of a source that infers none, such as id=bigint.")
  private List<Column> columns = new ArrayList<>();

  @Option(
      names = "--scratch",
      paramLabel = "PATH",
      description =
          "Run the write checks in this empty destination. Short for --scratch-option path=PATH.")
  private @Nullable String scratchPath;

  @Option(
      names = "--scratch-option",
      paramLabel = "KEY=VALUE",
      description = "An option of the scratch destination, which gets none of the source's.")
  private List<String> scratchAssignments = new ArrayList<>();

  @Option(
      names = "--only",
      paramLabel = "CHECK",
      split = ",",
      description = "Run only these checks, and those that they build on.")
  private List<Check> only = new ArrayList<>();

  @Option(
      names = "--sample",
      paramLabel = "ROWS",
      description = "How many rows of a plain scan to compare with. Default: ${DEFAULT-VALUE}.")
  private int sampleRows = Conformance.DEFAULT_SAMPLE_ROWS;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long one call may take before it is a hang. Default: ${DEFAULT-VALUE}.")
  private int timeoutSeconds = Conformance.DEFAULT_TIMEOUT_SECONDS;

  private boolean headed;

  CheckCommand(OutputStream out) {
    this.out = new PrintWriter(new OutputStreamWriter(out, UTF_8), true);
  }

  @Override
  public Integer call() {
    Report report = conformance().run(this::print);
    out.format(
        "\n%s\n",
        Arrays.stream(Status.values())
            .map(status -> report.withStatus(status).size() + " " + status)
            .collect(Collectors.joining(", ")));
    return report.passed() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private Conformance conformance() {
    Conformance conformance =
        sourceArguments
            .conformance()
            .withSampleRows(sampleRows)
            .withTimeout(Duration.ofSeconds(timeoutSeconds));
    if (!columns.isEmpty()) {
      conformance = conformance.withSchema(new SourceSchema(columns));
    }
    Map<String, String> scratch =
        Assignments.parse(
            "--scratch-option",
            scratchAssignments,
            scratchPath == null ? Map.of() : Map.of("path", scratchPath));
    if (!scratch.isEmpty()) {
      conformance = conformance.withScratch(scratch);
    }
    return only.isEmpty() ? conformance : conformance.only(only.get(0), only.toArray(Check[]::new));
  }

  private void print(Result result) {
    if (!headed) {
      headed = true;
      row("check", "result", "detail");
      row("-".repeat(17), "-".repeat(7), "-".repeat(6));
    }
    List<String> lines = result.detail().lines().toList();
    row(
        result.check().toString(),
        result.status() == Status.FAILED ? "FAILED" : result.status().toString(),
        lines.isEmpty() ? "" : lines.get(0));
    // These come from the library, and the indent keeps them from passing for rows of the table.
    lines.stream().skip(1).forEach(line -> row("", "", "| " + line));
    if (!result.request().isEmpty()) {
      row("", "", "request: " + result.request());
    }
  }

  /** The widths are fixed, so that each row can be printed as soon as its check ends. */
  private void row(String check, String result, String detail) {
    out.format("%-17s  %-7s  %s\n", check, result, Text.printable(detail));
  }
}
