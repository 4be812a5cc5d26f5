package dev.nativesource.spark;

import dev.nativesource.spark.version.Streams;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/**
 * Chooses the query id that a sink sees for an epoch.
 *
 * <p>A sink drops an epoch that it already has under that id. But after an older checkpoint is
 * restored, Spark gives the same numbers to epochs with other rows. So an epoch belongs to the run
 * that chose its rows, and the checkpoint keeps the owner of the last one for its replay.
 */
final class EpochOwners {
  private static final String FILE = "native-sink-epoch";

  private EpochOwners() {}

  /**
   * Returns the owner of the micro-batch that the calling thread plans, once the checkpoint has it.
   * A continuous query has none, since it plans its write before it starts.
   */
  static Optional<String> claim(SparkSession session, String queryId) {
    return Streams.ofThisThread(session, UUID.fromString(queryId)).map(run -> claim(session, run));
  }

  private static String claim(SparkSession session, Streams.Run run) {
    StreamingQuery query = run.query();
    var file = new CheckpointFile(run.checkpoint(), FILE, session);
    // The time tells epochs of one number apart, and a replay has that of its first attempt.
    String epoch = run.batch().id() + " " + run.batch().timestampMs();
    String owner = query.id() + "-" + query.runId();
    if (!run.batch().isNew()) {
      // In a checkpoint without the file, epochs belong to the query itself.
      List<String> last = file.read().orElse(epoch + "\n" + query.id()).lines().toList();
      if (last.size() != 2) {
        throw file.damaged("an epoch and its query id");
      }
      if (last.get(0).equals(epoch)) {
        return last.get(1);
      }
    }
    file.write(epoch + "\n" + owner);
    return owner;
  }
}
