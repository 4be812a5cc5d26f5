package dev.nativesource.flink.source;

import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.row.FlinkTypes;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.util.OptionalInt;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SplitCursorTest {
  private final Script ids =
      new Script()
          .declares(Column.optional("id", ColumnType.LONG))
          .sends(struct(longs(1, 2).named("id")), struct(longs(3, 4).named("id")));

  /** Stores a split that stopped at this row, and returns the id that it resumes with. */
  private long resume(long rowsRead, long lastId) throws IOException {
    try (NativeSource source = ids.open();
        var allocator = new RootAllocator()) {
      RowType type = FlinkTypes.toRowType(source.schema());
      var fresh =
          new NativeSourceSplit(0, source.scan().partitions().get(0), "", 0, OptionalInt.empty());
      byte[] stored =
          NativeSourceSplit.SERIALIZER.serialize(
              fresh.at(rowsRead, GenericRowData.of(lastId), type));
      NativeSourceSplit split =
          NativeSourceSplit.SERIALIZER.deserialize(
              NativeSourceSplit.SERIALIZER.getVersion(), stored);
      try (var cursor =
          new SplitCursor(split, new Output.Columns(type), allocator, ReadOptions.defaults())) {
        SplitCursor.Rows rows = cursor.next();
        return rows.batch().getLong(rows.first(), 0);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aPartitionResumesOnlyAfterTheRowThatItStoppedAt(long rowsRead) throws IOException {
    assertThat(resume(rowsRead, rowsRead)).isEqualTo(rowsRead + 1);
    assertThatThrownBy(() -> resume(rowsRead, 4))
        .hasMessageContaining("its row %d is another", rowsRead);
  }
}
