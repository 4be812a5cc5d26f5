package dev.nativesource.flink;

import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.source.EnumeratorState;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.flink.source.NativeSourceSplit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.data.RowData;

/** The real source, whose readers are polled only while {@link Controls} allows them rows. */
record SteeredSource(NativeFlinkSource real)
    implements Source<RowData, NativeSourceSplit, EnumeratorState> {
  @Override
  public SourceReader<RowData, NativeSourceSplit> createReader(SourceReaderContext context) {
    Controls.current.readers.incrementAndGet();
    return new Reader(real.createReader(context), context.getIndexOfSubtask(), Controls.current);
  }

  @Override
  public Boundedness getBoundedness() {
    return real.getBoundedness();
  }

  @Override
  public SplitEnumerator<NativeSourceSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context) {
    return real.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<NativeSourceSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<NativeSourceSplit> context, EnumeratorState state) {
    return real.restoreEnumerator(context, state);
  }

  @Override
  public SimpleVersionedSerializer<NativeSourceSplit> getSplitSerializer() {
    return real.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return real.getEnumeratorCheckpointSerializer();
  }

  private record Reader(
      SourceReader<RowData, NativeSourceSplit> real, int subtask, Controls controls)
      implements SourceReader<RowData, NativeSourceSplit> {
    @Override
    public InputStatus pollNext(ReaderOutput<RowData> output) throws Exception {
      controls.reach(Mishap.WHILE_READING);
      InputStatus status = isHeld() ? InputStatus.NOTHING_AVAILABLE : real.pollNext(output);
      if (status == InputStatus.END_OF_INPUT) {
        controls.exhausted.add(subtask);
      }
      return status;
    }

    private boolean isHeld() {
      return controls.allowance.get(subtask) <= 0;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return isHeld() ? Controls.soon() : real.isAvailable();
    }

    @Override
    public void start() {
      real.start();
    }

    @Override
    public List<NativeSourceSplit> snapshotState(long checkpointId) {
      return real.snapshotState(checkpointId);
    }

    @Override
    public void addSplits(List<NativeSourceSplit> splits) {
      real.addSplits(splits);
    }

    @Override
    public void notifyNoMoreSplits() {
      real.notifyNoMoreSplits();
    }

    @Override
    public void close() throws Exception {
      real.close();
      controls.readers.decrementAndGet();
    }
  }
}
