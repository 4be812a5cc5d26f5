package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.metric.Metric;
import dev.nativesource.metric.Metrics;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.Statistics;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** Prints what sources say about their work, if the user asks. */
final class MetricsOption {
  private static final double NANOSECONDS_IN_A_MILLISECOND = 1e6;

  private final PrintWriter err;

  @Option(
      names = "--metrics",
      description = "Print the source's estimates first and its metrics last, on standard error.")
  private boolean wanted;

  MetricsOption(PrintWriter err) {
    this.err = err;
  }

  boolean isWanted() {
    return wanted;
  }

  void printEstimates(NativeSource source, Scan scan) {
    if (wanted) {
      Statistics statistics = scan.statistics();
      statistics.rows().ifPresent(n -> print(source, "estimated rows", Metric.Unit.COUNT, n));
      statistics.bytes().ifPresent(n -> print(source, "estimated size", Metric.Unit.BYTES, n));
    }
  }

  void printTotals(NativeSource source, Metrics metrics) {
    if (!wanted) {
      return;
    }
    if (source.metrics().isEmpty()) {
      err.println(source.name() + ": no metrics");
    }
    Map<String, Long> totals = metrics.totals();
    for (Metric metric : source.metrics()) {
      Long total = totals.get(metric.name());
      if (total != null) {
        print(source, metric.description(), metric.unit(), total);
      }
    }
  }

  private void print(NativeSource source, String label, Metric.Unit unit, long value) {
    String amount =
        switch (unit) {
          case COUNT -> String.format(Locale.ROOT, "%,d", value);
          case BYTES -> String.format(Locale.ROOT, "%,d bytes", value);
          case NANOSECONDS ->
              String.format(Locale.ROOT, "%,.1f ms", value / NANOSECONDS_IN_A_MILLISECOND);
        };
    err.println(source.name() + ": " + Text.printable(label) + ": " + amount);
  }
}
