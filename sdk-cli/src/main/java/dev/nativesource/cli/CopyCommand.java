package dev.nativesource.cli;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.cli.sql.ColumnNames;
import dev.nativesource.cli.terminal.Progress;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Scan;
import dev.nativesource.stream.Follower;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "copy", description = "Write a source's rows to a sink, all or nothing.")
final class CopyCommand implements Callable<Integer> {
  private final PrintWriter err;

  @Mixin private SourceArguments sourceArguments = new SourceArguments();
  @Mixin private ScanArguments scanArguments = new ScanArguments();
  @Mixin private MetricsOption metricsOption;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "SINK",
      description = "The sink's name, such as cpp_jsonl.")
  private String sinkName = "";

  @Option(names = "--to-option", paramLabel = "KEY=VALUE", description = "An option of the sink.")
  private List<String> sinkOptions = new ArrayList<>();

  @Option(
      names = "--to-library",
      paramLabel = "FILE",
      description = "Load the sink from this shared library.")
  private @Nullable Path sinkLibrary;

  @Option(names = "--overwrite", description = "Replace what the sink holds.")
  private boolean overwrite;

  @Option(
      names = "--partition-by",
      paramLabel = "A,B",
      description = "Write key=value directories for these columns, outermost first.")
  private @Nullable String partitionBy;

  @Option(
      names = "--follow",
      paramLabel = "CHECKPOINT",
      description =
          "Append the source's stream until stopped, exactly once, with the position in this file.")
  private @Nullable Path checkpoint;

  CopyCommand(PrintWriter err) {
    this.err = err;
    metricsOption = new MetricsOption(err);
  }

  @Override
  public Integer call() {
    if (checkpoint != null
        && (overwrite || scanArguments.limit().isPresent() || metricsOption.isWanted())) {
      throw new IllegalArgumentException(
          "--follow appends every row without end, so it cannot go with --overwrite, --limit or --metrics");
    }
    Discovery sinks = sourceArguments.sinkDiscovery(sinkName, sinkLibrary);
    try (var interrupt = new Interrupt();
        NativeSource source = sourceArguments.open();
        NativeSource sink =
            NativeSource.open(
                sinkName, Assignments.parse("--to-option", sinkOptions, Map.of()), sinks)) {
      Scan scan = scanArguments.scan(source);
      if (checkpoint == null) {
        copy(source, scan, sink, interrupt.signal());
      } else {
        follow(scan, sink, checkpoint, interrupt.signal());
      }
    }
    return ExitCode.OK;
  }

  private void copy(NativeSource source, Scan whole, NativeSource sink, Cancellation stop) {
    var read = new Metrics();
    var written = new Metrics();
    OptionalLong limit = scanArguments.limit();
    Scan scan =
        (limit.isPresent() ? whole.limit(limit.getAsLong()) : whole)
            .withOptions(ScanArguments.READ_OPTIONS.withCancellation(stop).withMetrics(read));
    metricsOption.printEstimates(source, scan);
    long rows;
    try (var progress = new Progress(err, Launcher.errorsGoToTerminal())) {
      WriteOptions options =
          WriteOptions.defaults()
              .withParallelism(Runtime.getRuntime().availableProcessors())
              .withPartitionBy(keys(scan))
              .withCancellation(stop)
              .withMetrics(written)
              .withProgress(progress::add);
      rows = sink.write(scan, overwrite ? WriteMode.TRUNCATE : WriteMode.APPEND, options);
    }
    err.println("Copied " + Progress.rows(rows) + " to " + sink.name());
    metricsOption.printTotals(source, read);
    metricsOption.printTotals(sink, written);
  }

  private List<String> keys(Scan scan) {
    return partitionBy == null ? List.of() : new ColumnNames(scan.schema()).select(partitionBy);
  }

  private void follow(Scan scan, NativeSource sink, Path checkpoint, Cancellation stop) {
    try (var allocator = new RootAllocator();
        MicroBatchStream stream = scan.stream();
        var follower = Follower.open(stream, sink, keys(scan), checkpoint)) {
      follower.follow(allocator, FollowedStream.PAUSE, stop);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot use the checkpoint: " + e.getMessage(), e);
    }
  }
}
