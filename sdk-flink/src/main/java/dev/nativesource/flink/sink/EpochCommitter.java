package dev.nativesource.flink.sink;

import dev.nativesource.NativeSource;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.Writer;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.jspecify.annotations.Nullable;

/**
 * Commits the epochs that checkpoints hold, in order. A restore repeats the last commit, and the
 * library ignores that. It never aborts, because Flink will try a failed commit again.
 */
final class EpochCommitter implements Committer<PartCommittable> {
  private final SinkTarget target;

  /** Opened on demand, since only one subtask has anything to commit. */
  private @Nullable NativeSource source;

  EpochCommitter(SinkTarget target) {
    this.target = target;
  }

  @Override
  public void commit(Collection<CommitRequest<PartCommittable>> requests) {
    PartCommittable.byEpoch(requests.stream().map(CommitRequest::getCommittable).toList())
        .forEach(this::commitEpoch);
  }

  private void commitEpoch(Epoch epoch, List<CommitMessage> messages) {
    if (source == null) {
      source = target.table().open();
    }
    Writer writer = target.openWriter(source, epoch);
    try {
      writer.commit(messages);
    } finally {
      writer.detach();
    }
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
    }
  }
}
