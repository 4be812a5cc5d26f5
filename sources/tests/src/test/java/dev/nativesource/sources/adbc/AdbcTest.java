package dev.nativesource.sources.adbc;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.database.Database;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.scan.Scan;
import dev.nativesource.testlibrary.Rows;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives each test databases of its own. A wait in native code does not outlast the timeout. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class AdbcTest {
  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "duckdb", "postgresql"})
  @interface EachDriver {}

  @TempDir Path directory;
  @AutoClose final RootAllocator allocator = new RootAllocator();

  Database create(String driver) {
    return switch (driver) {
      case "sqlite" -> Database.sqlite(directory.resolve("shop.db"));
      case "duckdb" -> Database.duckdb(directory.resolve("shop.db"));
      default -> Database.postgresql();
    };
  }

  List<List<Object>> rows(Scan scan) {
    return Rows.drain(scan.read(allocator));
  }

  List<List<Object>> rows(Database database, String... options) {
    try (NativeSource source = database.open(options)) {
      return rows(source.scan());
    }
  }

  static AbstractThrowableAssert<?, ?> assertFails(ThrowingCallable action) {
    return assertThatThrownBy(action).isInstanceOf(NativeSourceException.class);
  }

  static String quoteName(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String quoteText(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
