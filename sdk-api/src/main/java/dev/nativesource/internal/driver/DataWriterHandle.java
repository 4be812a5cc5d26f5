package dev.nativesource.internal.driver;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.spi.BatchStream;
import java.util.Map;

/** One task's share of a write. It gets one write or more, and then a commit or an abort. */
public interface DataWriterHandle extends TaskHandle {
  /** Passes on plain batches. If their stream throws, so does this. */
  void write(BatchStream batches);

  Committed commit();

  void abort();

  /** The task's message for the write's commit, and its final totals. */
  record Committed(ByteString message, Map<String, Long> metrics) {}
}
