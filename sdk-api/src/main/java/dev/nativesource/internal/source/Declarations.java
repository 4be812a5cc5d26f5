package dev.nativesource.internal.source;

import dev.nativesource.Capability;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.metric.Metric;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads what a data source said of itself when it opened. */
final class Declarations {
  private Declarations() {}

  static Set<Capability> capabilities(Connection source) {
    Set<Capability> declared =
        Arrays.stream(Capability.values())
            .filter(capability -> declares(source, capability))
            .collect(Collectors.toCollection(() -> EnumSet.noneOf(Capability.class)));
    return Collections.unmodifiableSet(declared);
  }

  private static boolean declares(Connection source, Capability capability) {
    Extensions.FileFormat files = source.companion().getFileFormat();
    return switch (capability) {
      case BATCH_READ, MICRO_BATCH_READ, BATCH_WRITE, STREAMING_WRITE, TRUNCATE ->
          source
              .reply()
              .getCapabilitiesList()
              .contains(Messages.Capability.valueOf("CAPABILITY_" + capability));
      case STATISTICS -> source.has(Extension.EXTENSION_STATISTICS);
      case EXACT_FILTERS -> source.has(Extension.EXTENSION_EXACT_FILTERS);
      case ADMISSION_CONTROL -> source.has(Extension.EXTENSION_ADMISSION_CONTROL);
      case FILE_READ -> source.has(Extension.EXTENSION_FILE_FORMAT) && files.getReadable();
      case FILE_WRITE -> source.has(Extension.EXTENSION_FILE_FORMAT) && files.getWritable();
    };
  }

  static List<Metric> metrics(Connection source) {
    return source.has(Extension.EXTENSION_METRICS)
        ? source.companion().getMetricsList().stream().map(Declarations::metric).toList()
        : List.of();
  }

  private static Metric metric(Extensions.Metric declared) {
    Metric.Unit unit =
        switch (declared.getUnit()) {
          case METRIC_UNIT_BYTES -> Metric.Unit.BYTES;
          case METRIC_UNIT_NANOSECONDS -> Metric.Unit.NANOSECONDS;
          case METRIC_UNIT_COUNT, UNRECOGNIZED -> Metric.Unit.COUNT;
        };
    String name = declared.getName();
    return new Metric(
        name, declared.getDescription().isEmpty() ? name : declared.getDescription(), unit);
  }
}
