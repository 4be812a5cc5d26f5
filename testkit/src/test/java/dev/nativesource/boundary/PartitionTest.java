package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.testlibrary.Commands.send;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.stringsAs;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.drain;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** Partitions as values: read alone, stored, and restored. */
class PartitionTest extends BoundaryTest {
  private static final ReadOptions KEEPING = ReadOptions.defaults().withEncodingsKept();

  private Scan named() {
    RawArray second = struct(range(3, 6), strings("d", "e", "f"));
    Script script =
        script()
            .declares(ID, optional("name", STRING))
            .sends(struct(range(0, 3).named("id"), strings("a", "b", "c").named("name")))
            .stream(1, send(second))
            .option("partitions", 2)
            .option("prune", true);
    return open(script).scan().select("name").where(column("id").greaterThan(1)).limit(2);
  }

  @Test
  void eachPartitionGivesExactRowsAnyNumberOfTimes() {
    List<Partition> partitions = named().partitions();
    assertThat(partitions).map(Partition::index).containsExactly(0, 1);
    for (int time = 0; time < 2; time++) {
      assertThat(drain(partitions.get(0).open(allocator))).containsExactly(listOf("c"));
      assertThat(firstColumn(partitions.get(1).open(allocator))).containsExactly("d", "e");
    }
  }

  @Test
  void anEnginesPartitionsLeaveTheFilterAndTheLimitToIt() {
    try (Reader reader = named().reader()) {
      Partition partition = reader.planPartitions().get(0);
      assertThat(partition.schema()).isEqualTo(reader.pushdown().schema());
      assertThat(drain(partition.open(allocator)))
          .containsExactly(listOf("a", 0), listOf("b", 1), listOf("c", 2));
    }
  }

  @Test
  void bytesAndJavaSerializationKeepEverything() throws Exception {
    Partition partition = Lists.last(named().partitions());
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(partition);
    }
    Object deserialized =
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    for (Partition copy :
        List.of((Partition) deserialized, Partition.fromBytes(partition.toBytes()))) {
      assertThat(copy).isEqualTo(partition).hasSameHashCodeAs(partition);
      assertThat(drain(copy.open(allocator))).containsExactly(listOf("d"), listOf("e"));
    }
  }

  @Test
  void everyCutAndEveryChangedByteIsNoticed() {
    byte[] bytes = named().partitions().get(0).toBytes();
    for (int i = 0; i < bytes.length; i++) {
      byte[] changed = bytes.clone();
      changed[i] ^= 4;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(bytes, i))) {
        assertThatThrownBy(() -> Partition.fromBytes(damaged))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContaining("partition");
      }
    }
  }

  @Test
  void aLaterFormatVersionIsRefusedByNumber() {
    byte[] bytes = named().partitions().get(0).toBytes();
    bytes[3] = 9;
    assertThatThrownBy(() -> Partition.fromBytes(bytes)).hasMessageContaining("format version 9");
  }

  private Partition partitionOf(RawArray... batches) {
    return open(oneColumn(optional("c", STRING), batches)).scan().partitions().get(0);
  }

  @Test
  void anEngineMayKeepDictionaries() throws IOException {
    Partition partition =
        partitionOf(
            fixed("C", 1, 9, 1, 0, 2).slice(1, 3).dictionary(strings("a", "b", "").nullsAt(2)),
            fixed("C", 1, 0, 200).nullsAt(1).dictionary(strings("z")));
    List<Object> decoded = new ArrayList<>();
    try (ArrowReader reader = partition.open(allocator, KEEPING)) {
      while (reader.loadNextBatch()) {
        var indices = (IntVector) reader.getVectorSchemaRoot().getVector(0);
        long id = indices.getField().getDictionary().getId();
        List<Object> dictionary = Rows.of(reader.lookup(id).getVector());
        for (int row = 0; row < indices.getValueCount(); row++) {
          decoded.add(indices.isNull(row) ? "null index" : dictionary.get(indices.get(row)));
        }
      }
    }
    assertThat(decoded).containsExactly("b", "a", "null index", "z", "null index");
  }

  @Test
  void anEngineMayKeepViews() throws IOException {
    RawArray views = stringsAs("vu", "skipped, and long", "short", "", "longer than twelve");
    try (ArrowReader reader = partitionOf(views.nullsAt(2).slice(1, 3)).open(allocator, KEEPING)) {
      assertThat(reader.loadNextBatch()).isTrue();
      var vector = (ViewVarCharVector) reader.getVectorSchemaRoot().getVector(0);
      assertThat(
              IntStream.range(0, vector.getValueCount())
                  .mapToObj(row -> String.valueOf(vector.getObject(row))))
          .containsExactly("short", "null", "longer than twelve");
    }
  }

  @Test
  void keptIndicesAreStillChecked() {
    Partition partition = partitionOf(ints(5).dictionary(strings("a")));
    assertFails(
        CONTRACT_VIOLATED, () -> drain(partition.open(allocator, KEEPING)), "column c", "5");
  }

  @Test
  void aWholeScanNeverKeepsEncodings() {
    Script script = oneColumn(optional("c", STRING), ints(0).dictionary(strings("a")));
    assertThat(firsts(open(script).scan().withOptions(KEEPING))).containsExactly("a");
  }
}
