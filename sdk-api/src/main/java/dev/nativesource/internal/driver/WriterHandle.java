package dev.nativesource.internal.driver;

import dev.nativesource.internal.protobuf.ByteString;
import java.util.List;
import java.util.Optional;

/** One write as a whole. Neither its commit nor its abort is ever ended by force. */
public interface WriterHandle extends Handle {
  /** Returns what its data writers are opened with. It is asked once. */
  ByteString state();

  /** Publishes the tasks' data. There is a message for each partition. */
  void commit(long epochId, List<ByteString> messages);

  /** Discards the tasks' data. A partition whose task did not commit has no message. */
  void abort(long epochId, List<Optional<ByteString>> messages);
}
