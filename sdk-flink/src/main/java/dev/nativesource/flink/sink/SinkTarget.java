package dev.nativesource.flink.sink;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/** What a sink writes, and where. */
record SinkTarget(NativeTable table, RowType columns, WriteMode mode) implements Serializable {
  /** Even a batch job writes an epoch if it can, because only that commit is safe to repeat. */
  boolean hasEpochs(NativeSource source) {
    return mode == WriteMode.APPEND && source.capabilities().contains(Capability.STREAMING_WRITE);
  }

  SourceSchema schema(NativeSource source) {
    return FlinkTypes.toSchema(columns, source);
  }

  Writer openWriter(NativeSource source, Epoch epoch) {
    SourceSchema schema = schema(source);
    return hasEpochs(source) ? source.writer(schema, mode, epoch) : source.writer(schema, mode);
  }

  /** Removes finished parts, which no checkpoint may hold. */
  void abort(List<PartCommittable> parts) {
    if (parts.isEmpty()) {
      return;
    }
    try (NativeSource source = table.open()) {
      PartCommittable.byEpoch(parts)
          .forEach(
              (epoch, messages) -> {
                try (Writer abortedOnClose = openWriter(source, epoch)) {
                  messages.forEach(abortedOnClose::taskCommitted);
                }
              });
    }
  }

  /** Refuses a write that cannot be checkpointed. */
  void requireEpochs(NativeSource source) {
    if (!hasEpochs(source)) {
      String write =
          mode == WriteMode.APPEND
              ? "A write to " + table.source() + ", which has no streaming write,"
              : "An overwrite";
      throw new IllegalStateException(
          write + " commits once and cannot be checkpointed. Run the job in batch mode");
    }
  }
}
