package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.output.Format;
import dev.nativesource.scan.Scan;
import dev.nativesource.stream.MicroBatchStream;
import java.io.IOException;
import java.io.OutputStream;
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

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), jsonl, or arrow for an Arrow IPC stream.")
  private Format format = Format.TABLE;

  @Option(names = "--follow", description = "Read the source as a stream, and wait for more rows.")
  private boolean follow;

  ReadCommand(OutputStream out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    if (format == Format.ARROW && Launcher.outputIsTerminal()) {
      throw new IllegalArgumentException("--format arrow is binary. Send it to a file or a pipe");
    }
    try (NativeSource source = sourceArguments.open();
        var allocator = new RootAllocator()) {
      Scan scan = scanArguments.scan(source);
      long limit = scanArguments.limit().orElse(Long.MAX_VALUE);
      try (MicroBatchStream stream = follow ? scan.stream() : null;
          ArrowReader batches =
              stream == null
                  ? scan.limit(limit).read(allocator)
                  : new FollowedStream(stream, limit, allocator)) {
        format.write(scan.schema(), batches, out);
      }
    }
    return ExitCode.OK;
  }
}
