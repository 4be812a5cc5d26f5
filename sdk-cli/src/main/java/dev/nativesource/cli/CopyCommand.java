package dev.nativesource.cli;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.cli.terminal.Progress;
import dev.nativesource.discovery.Discovery;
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
  }

  @Override
  public Integer call() {
    if (checkpoint != null && (overwrite || scanArguments.limit().isPresent())) {
      throw new IllegalArgumentException(
          "--follow appends every row, so it cannot go with --overwrite or --limit");
    }
    Discovery sinks =
        sinkLibrary == null
            ? sourceArguments.discovery(sinkName)
            : Discovery.ofLibrary(sinkLibrary);
    try (var interrupt = new Interrupt();
        NativeSource source = sourceArguments.open();
        NativeSource sink =
            NativeSource.open(
                sinkName, Assignments.parse("--to-option", sinkOptions, Map.of()), sinks);
        var allocator = new RootAllocator()) {
      Scan scan = scanArguments.scan(source);
      if (checkpoint == null) {
        copy(scan, sink, allocator, interrupt.signal());
      } else {
        follow(scan, sink, checkpoint, allocator, interrupt.signal());
      }
    }
    return ExitCode.OK;
  }

  private void copy(Scan scan, NativeSource sink, BufferAllocator allocator, Cancellation stop) {
    long rows;
    try (var progress = new Progress(err, Launcher.errorsGoToTerminal())) {
      var copy = new ParallelCopy(allocator, stop, progress);
      rows =
          copy.run(
              scan, scanArguments.limit(), sink, overwrite ? WriteMode.TRUNCATE : WriteMode.APPEND);
    }
    err.println("Copied " + Progress.rows(rows) + " to " + sink.name());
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
