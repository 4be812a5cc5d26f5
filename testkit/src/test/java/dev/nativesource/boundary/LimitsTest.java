package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.LIMIT_EXCEEDED;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.testlibrary.RawArrays.list;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.map;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Lists;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is past a stated limit is refused, and what is just below it works. */
class LimitsTest extends BoundaryTest {
  enum Nesting {
    STRUCT,
    ARRAY,
    MAP;

    Column column(int depth) {
      ColumnType type = LONG;
      for (int level = 0; level < depth; level++) {
        type =
            switch (this) {
              case STRUCT -> structOf(optional("f", type));
              case ARRAY -> arrayOf(type);
              case MAP -> mapOf(LONG, type);
            };
      }
      return optional("deep", type);
    }

    RawArray around(RawArray inner) {
      return switch (this) {
        case STRUCT -> struct(inner.named("f"));
        case ARRAY -> list(inner, 0, 1, 2);
        case MAP -> map(longs(0, 0), inner, 0, 1, 2);
      };
    }

    Object around(Object inner) {
      return this == MAP ? List.of(List.of(0L, inner)) : List.of(inner);
    }
  }

  @ParameterizedTest
  @EnumSource
  void thirtyLevelsAreRead(Nesting nesting) {
    RawArray array = longs(6, 7);
    Object expected = 7L;
    for (int level = 0; level < 30; level++) {
      array = nesting.around(array);
      expected = nesting.around(expected);
    }
    Script script =
        script()
            .declares(nesting.column(30), ID)
            .sends(struct(array.named("deep"), range(0, 2).named("id")));
    assertThat(Lists.last(rows(script))).containsExactly(expected, 1L);
    Partition partition = open(script).scan().where(column("id").equalTo(1)).partitions().get(0);
    assertThat(firstColumn(Partition.fromBytes(partition.toBytes()).open(allocator)))
        .containsExactly(expected);
  }

  @ParameterizedTest
  @EnumSource
  void deeperSchemasAreRefused(Nesting nesting) {
    for (int depth : new int[] {31, 32, 200}) {
      assertFails(LIMIT_EXCEEDED, open(script().declares(nesting.column(depth)))::schema, "30");
    }
    for (int depth : new int[] {31, 100_000}) {
      SourceSchema schema = SourceSchema.of(nesting.column(depth));
      assertFails(LIMIT_EXCEEDED, () -> open(script()).scan(schema), "column deep", "30");
    }
  }

  @Test
  void aStreamsSchemaCannotNestWithoutEnd() {
    RawArray array = longs();
    for (int level = 0; level < 500; level++) {
      array = list(array, 0);
    }
    Script script = oneColumn(ID, array);
    assertFails(LIMIT_EXCEEDED, () -> rows(script), "nesting");
  }

  @Test
  void aReplyMayHave256MiB() {
    Script script = script().on("infer_schema", "reply_padding " + (256 << 20));
    assertThat(open(script).inferSchema()).isEmpty();
  }

  /** The length is false, so reading the reply would crash. */
  @ParameterizedTest
  @ValueSource(longs = {(256 << 20) + 1, 1L << 32, Long.MAX_VALUE})
  void aLongerReplyIsRefusedUnread(long length) {
    String command = "reply_with_length " + length + " x00";
    assertFails(LIMIT_EXCEEDED, script().on("open_source", command)::open, "256 MiB");
    assertFails(LIMIT_EXCEEDED, open(script().on("infer_schema", command))::schema, "256 MiB");
  }

  private static Column[] columns(int count) {
    return IntStream.range(0, count).mapToObj(i -> optional("c" + i, LONG)).toArray(Column[]::new);
  }

  @Test
  void aSchemaMayHave100000ColumnsAndNoMore() {
    assertThat(open(script().declares(columns(100_000))).schema().columns()).hasSize(100_000);
    Column[] tooMany = columns(100_001);
    assertFails(LIMIT_EXCEEDED, open(script().declares(tooMany))::schema, "100,000");
    Column nested = optional("s", structOf(tooMany));
    assertFails(LIMIT_EXCEEDED, open(script().declares(nested))::schema, "100,000");
    assertFails(LIMIT_EXCEEDED, () -> open(script()).scan(SourceSchema.of(tooMany)), "100,000");
  }

  @Test
  void tenThousandColumnsAreRead() {
    Column[] columns = columns(10_000);
    RawArray[] arrays = new RawArray[columns.length];
    Arrays.setAll(arrays, i -> longs(-1, i).named("c" + i));
    Scan scan = open(script().declares(columns).sends(struct(arrays))).scan();
    List<String> reversed = Lists.reversed(scan.schema().names());
    assertThat(rows(scan.select(reversed).where(column("c9999").greaterThan(0))))
        .containsExactly(Lists.reversed(idRange(0, columns.length)));
  }

  @Test
  void aHundredThousandPartitionsAreRead() {
    Scan scan = open(ids().option("partitions", 100_000).stream(idBatch(0, 1))).scan();
    assertThat(scan.partitions()).hasSize(100_000);
    assertThat(firstColumn(scan.read(allocator))).hasSize(100_000);
  }

  @Test
  void anInOfAHundredThousandValuesIsPushedAndApplied() {
    List<Long> evens = LongStream.range(0, 100_000).map(i -> 2 * i).boxed().toList();
    Script script = ids().stream(idBatch(-2, 3), idBatch(199_997, 200_002));
    assertThat(firsts(open(script).scan().where(column("id").in(evens))))
        .isEqualTo(listOf(0, 2, 199_998));
    CallRequest pushed = script.ledger().request("push_predicates", CallRequest.parser());
    assertThat(pushed.getPushPredicates().getPredicatesJson(0)).endsWith("199998}]}");
  }
}
