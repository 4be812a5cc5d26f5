package dev.nativesource.cli;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.cli.terminal.Progress;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Scan;
import dev.nativesource.stream.Follower;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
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
                sinkName, Assignments.parse("--to-option", sinkOptions, Map.of()), sinks);
        var allocator = new RootAllocator()) {
      Scan scan = scanArguments.scan(source);
      if (checkpoint == null) {
        copy(source, scan, sink, allocator, interrupt.signal());
      } else {
        follow(scan, sink, checkpoint, allocator, interrupt.signal());
      }
    }
    return ExitCode.OK;
  }

  private void copy(
      NativeSource source,
      Scan scan,
      NativeSource sink,
      BufferAllocator allocator,
      Cancellation stop) {
    metricsOption.printEstimates(source, scan.limit(scanArguments.limit().orElse(Long.MAX_VALUE)));
    var read = new Metrics();
    var written = new Metrics();
    long rows;
    try (var progress = new Progress(err, Launcher.errorsGoToTerminal())) {
      var copy = new ParallelCopy(allocator, stop, progress, read, written);
      rows =
          copy.run(
              scan, scanArguments.limit(), sink, overwrite ? WriteMode.TRUNCATE : WriteMode.APPEND);
    }
    err.println("Copied " + Progress.rows(rows) + " to " + sink.name());
    metricsOption.printTotals(source, read);
    metricsOption.printTotals(sink, written);
  }

  private static void follow(
      Scan scan, NativeSource sink, Path checkpoint, BufferAllocator allocator, Cancellation stop) {
    try (MicroBatchStream stream = scan.stream();
        var follower = Follower.open(stream, sink, checkpoint)) {
      follower.follow(allocator, FollowedStream.PAUSE, stop);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot use the checkpoint: " + e.getMessage(), e);
    }
  }
}
