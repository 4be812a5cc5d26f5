package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.output.Format;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.stream.MicroBatchStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "read", description = "Print a source's rows, in partition order.")
final class ReadCommand implements Callable<Integer> {
  private final OutputStream out;

  @Mixin private SourceArguments sourceArguments = new SourceArguments();
  @Mixin private ScanArguments scanArguments = new ScanArguments();
  @Mixin private MetricsOption metricsOption;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), jsonl, or arrow for an Arrow IPC stream.")
  private Format format = Format.TABLE;

  @Option(names = "--follow", description = "Read the source as a stream, and wait for more rows.")
  private boolean follow;

  ReadCommand(OutputStream out, PrintWriter err) {
    this.out = out;
    metricsOption = new MetricsOption(err);
  }

  @Override
  public Integer call() throws IOException {
    if (format == Format.ARROW && Launcher.outputIsTerminal()) {
      throw new IllegalArgumentException("--format arrow is binary. Send it to a file or a pipe");
    }
    try (NativeSource source = sourceArguments.open();
        var allocator = new RootAllocator()) {
      var metrics = new Metrics();
      ReadOptions options = ScanArguments.READ_OPTIONS.withMetrics(metrics);
      Scan scan = scanArguments.scan(source).withOptions(options);
      long limit = scanArguments.limit().orElse(Long.MAX_VALUE);
      if (!follow) {
        metricsOption.printEstimates(source, scan.limit(limit));
      }
      try (MicroBatchStream stream = follow ? scan.stream() : null;
          ArrowReader batches =
              stream == null
                  ? scan.limit(limit).read(allocator)
                  : new FollowedStream(stream, limit, options, allocator)) {
        format.write(scan.schema(), batches, out);
      }
      metricsOption.printTotals(source, metrics);
    }
    return ExitCode.OK;
  }
}
