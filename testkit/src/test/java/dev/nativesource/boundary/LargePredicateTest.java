package dev.nativesource.boundary;

import static dev.nativesource.internal.wire.Messages.PredicateUse.PREDICATE_USE_COMPLETE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.not;
import static dev.nativesource.testlibrary.Commands.replyUses;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Reader;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.Script;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A long IN list is not repeated for each of many partitions. */
class LargePredicateTest extends BoundaryTest {
  private static final Predicate EVEN =
      column("id").in(LongStream.range(0, 100_000).map(i -> 2 * i).boxed().toList());

  /** Returns a source with exact filters, which claims to apply the first that it gets. */
  private Script claiming(int partitions) {
    return ids()
        .option("partitions", partitions)
        .option("extensions", "1 4")
        .on("push_predicates", replyUses(PREDICATE_USE_COMPLETE))
        .stream(idBatch(-2, 3));
  }

  private static String lastOffer(Script script) {
    CallRequest last =
        Lists.last(script.ledger().requests("push_predicates", CallRequest.parser()));
    return last.getPushPredicates().getPredicatesJson(0);
  }

  @Test
  void aFewPartitionsGetTheWholeList() {
    Script script = claiming(4);
    assertThat(open(script).scan().where(EVEN).partitions()).hasSize(4);
    assertThat(lastOffer(script)).contains("\"IN\"").endsWith("199998}]}");
  }

  @Test
  void manyPartitionsGetRangesAndStillGiveExactRows() {
    Script script = claiming(50);
    List<Partition> partitions = open(script).scan().where(EVEN).partitions();
    assertThat(lastOffer(script)).doesNotContain("\"IN\"").hasSizeLessThan(10_000);
    assertThat(partitions).hasSize(50);
    for (Partition partition : partitions) {
      byte[] bytes = partition.toBytes();
      assertThat(bytes.length).isLessThan(300_000);
      Partition restored = Partition.fromBytes(bytes);
      assertThat(restored).isEqualTo(partition);
      assertThat(firstColumn(restored.open(allocator))).containsExactly(0L, 2L);
    }
  }

  @Test
  void oneWholePartitionCarriesTheListForItsSiblings() {
    var source = open(claiming(50));
    List<Partition> partitions = source.scan().where(EVEN).partitions();
    Partition first = Partition.fromBytes(partitions.get(0).toBytes());
    byte[] last = Lists.last(partitions).toSiblingBytes();
    assertThat(last.length).isLessThan(100);
    assertThat(first.sibling(last)).isEqualTo(Lists.last(partitions));
    assertThat(firstColumn(first.sibling(last).open(allocator))).containsExactly(0L, 2L);
    assertThatThrownBy(() -> source.scan().partitions().get(0).sibling(last))
        .hasMessageContaining("another plan");
  }

  @Test
  void anEngineKeepsTheListAndItsPartitionsLackIt() {
    try (Reader reader = open(claiming(50)).scan().where(EVEN).reader()) {
      assertThat(reader.pushdown().remaining()).hasSize(1);
      assertThat(reader.planPartitions())
          .hasSize(50)
          .allMatch(partition -> partition.toBytes().length < 10_000);
    }
  }

  @Test
  void partitionsOfTwoLargePlansKeepTheirOwnFilters() {
    var source = open(claiming(1));
    byte[] even = source.scan().where(EVEN).partitions().get(0).toBytes();
    byte[] odd = source.scan().where(not(EVEN)).partitions().get(0).toBytes();
    assertThat(firstColumn(Partition.fromBytes(even).open(allocator))).containsExactly(0L, 2L);
    assertThat(firstColumn(Partition.fromBytes(odd).open(allocator))).containsExactly(-2L, -1L, 1L);
  }
}
