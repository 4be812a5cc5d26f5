package dev.nativesource.boundary;

import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.testlibrary.Commands.batch;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.ffm.ExportedMemory;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Ends each test by checking that no handle, stream, batch or allocator byte is left over. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class BoundaryTest {
  static final Column ID = required("id", LONG);

  final BufferAllocator allocator = new RootAllocator();
  private final List<Script> scripts = new ArrayList<>();
  private final List<NativeSource> sources = new ArrayList<>();

  @AfterEach
  final void nothingIsLeftOver() {
    sources.forEach(NativeSource::close);
    scripts.forEach(script -> script.ledger().assertClean());
    assertThat(allocator.getAllocatedMemory()).as("allocated bytes").isZero();
    assertThat(ExportedMemory.blocks()).as("exported blocks").isZero();
    assertThat(allocator.getChildAllocators()).isEmpty();
    allocator.close();
  }

  final Script script() {
    var script = new Script();
    scripts.add(script);
    return script;
  }

  /** Returns a script that declares the column {@link #ID}, and sends no batches yet. */
  final Script ids() {
    return script().declares(ID).arrowSchema(struct(longs().named("id")));
  }

  /** Returns the command that sends a batch of ids. */
  static String idBatch(long start, long end) {
    return batch(range(start, end));
  }

  static List<Object> idRange(long start, long end) {
    return LongStream.range(start, end).<Object>mapToObj(id -> id).toList();
  }

  /** Returns a script that sends each array as a batch of one column. */
  final Script oneColumn(Column column, RawArray... batches) {
    return script()
        .declares(column)
        .sends(
            Arrays.stream(batches)
                .map(array -> struct(array.named(column.name())))
                .toArray(RawArray[]::new));
  }

  /** Opens a source that is closed when the test ends. */
  final NativeSource open(Script script) {
    NativeSource source = script.open();
    sources.add(source);
    return source;
  }

  /** Reads a scan, and checks that its vectors have the types that it promised. */
  final List<List<Object>> rows(Scan scan) {
    try (ArrowReader reader = scan.read(allocator)) {
      List<Field> promised = scan.schema().toArrow().getFields();
      List<List<Object>> rows = new ArrayList<>();
      while (reader.loadNextBatch()) {
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        assertThat(batch.getSchema().getFields()).isEqualTo(promised);
        assertThat(batch.getFieldVectors())
            .map(vector -> vector.getField().getType())
            .isEqualTo(promised.stream().map(Field::getType).toList());
        rows.addAll(Rows.of(batch));
      }
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads everything twice, because full checks must change nothing for a sound library. */
  final List<List<Object>> rows(Script script) {
    Scan scan = open(script).scan();
    List<List<Object>> rows = rows(scan);
    assertThat(rows(scan.withOptions(ReadOptions.defaults().withFullChecks()))).isEqualTo(rows);
    return rows;
  }

  final List<Object> firsts(Scan scan) {
    return rows(scan).stream().map(row -> row.get(0)).toList();
  }

  /** Returns what the batches of a nullable column named {@code c} read as. */
  final List<Object> read(ColumnType declared, RawArray... batches) {
    return read(optional("c", declared), batches);
  }

  final List<Object> read(Column declared, RawArray... batches) {
    return rows(oneColumn(declared, batches)).stream().map(row -> row.get(0)).toList();
  }

  static ColumnType arrayOf(ColumnType element) {
    return new ColumnType.Array(element, true);
  }

  static ColumnType structOf(Column... fields) {
    return new ColumnType.Struct(List.of(fields));
  }

  static ColumnType mapOf(ColumnType key, ColumnType value) {
    return new ColumnType.Map(key, value, true);
  }

  static AbstractThrowableAssert<?, ?> assertFails(
      ErrorCode code, ThrowingCallable action, String... words) {
    return assertThatThrownBy(action)
        .isInstanceOfSatisfying(
            NativeSourceException.class,
            failure -> assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code))
        .satisfies(
            failure -> Arrays.stream(words).forEach(assertThat(failure)::hasMessageContaining));
  }

  /** Waits for something that another thread does. The test's timeout ends a wait that is vain. */
  static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(5);
    }
  }
}
