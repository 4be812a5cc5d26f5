package dev.nativesource.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** Scripts the C test library in two workers, which all of these tests share. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class IsolatedTest {
  static final Isolation ISOLATION = Isolation.inWorker();
  static final Discovery ISOLATED = TestLibrary.discovery().withIsolation(ISOLATION);
  static final Column ID = Column.required("id", ColumnType.LONG);
  static final String BATCH = Commands.batch(RawArrays.range(0, 2));
  static final List<Object> IDS = List.of(0L, 1L);

  final BufferAllocator allocator = new RootAllocator();

  @BeforeEach
  final void forgetLogs() {
    Logs.clear();
  }

  @AfterEach
  final void noMemoryIsLeftOver() {
    assertThat(allocator.getAllocatedMemory()).isZero();
    allocator.close();
  }

  /** Returns a source of {@link #IDS} that is a stream and a sink too. */
  static Script ids() {
    return new Script()
            .in(ISOLATED)
            .option("capabilities", "1 2 3")
            .declares(ID)
            .arrowSchema(RawArrays.struct(RawArrays.longs().named("id")))
            .stream(BATCH);
  }

  static String print(String text) {
    return "print " + Commands.text(text);
  }

  static long logged(String text) {
    return Logs.lines().stream().filter(line -> line.endsWith(text)).count();
  }

  final List<Object> read(Script script) {
    try (NativeSource source = script.open()) {
      return Rows.firstColumn(source.scan().read(allocator));
    }
  }
}
