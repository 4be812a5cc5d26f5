package dev.nativesource.spark;

import static dev.nativesource.testlibrary.RawArrays.strings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Script;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.spark.sql.Row;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users see of a library's errors and logs. */
class DiagnosticsTest extends SparkTest {
  @ParameterizedTest
  @ValueSource(strings = {"open_source", "plan_partitions", "read", "write", "commit"})
  void redactsWhatALibraryQuotes(String step) {
    spark.conf().set("spark.sql.redaction.options.regex", "apiKey");
    Script script = ids(1).on(step, Commands.fail("hunter2 and swordfish were refused in Oslo"));
    Map<String, String> options =
        Map.of("password", "hunter2", "apiKey", "swordfish", "city", "Oslo");

    Throwable thrown =
        catchThrowable(
            () -> writer(reader(script).options(options).load(), script).options(options).save());

    assertThat(Utils.exceptionString(thrown))
        .contains("[" + ERROR + "]", "<password> and <apiKey> were refused in Oslo")
        .doesNotContain("hunter2", "swordfish");
    assertClean(script);
  }

  @Test
  void keepsSecretsOutOfPlans() {
    spark.sql(
        "CREATE TABLE guarded (id BIGINT) USING test_library"
            + " OPTIONS (capabilities '1 3', password 'hunter2')");
    try {
      String plan = reader(ids(1)).option("password", "hunter2").load().queryExecution().toString();
      List<Row> insert =
          spark.sql("EXPLAIN EXTENDED INSERT INTO guarded SELECT * FROM guarded").collectAsList();
      List<Row> description = spark.sql("DESCRIBE EXTENDED guarded").collectAsList();

      assertThat(List.of(plan, insert.toString(), description.toString()))
          .allSatisfy(text -> assertThat(text).contains("test_library").doesNotContain("hunter2"));
    } finally {
      spark.sql("DROP TABLE guarded");
    }
  }

  @Test
  void givesTheConditionOfATaskToTheCaller() {
    Script source = ids(1).on("read", Commands.fail("the disk is gone"));

    assertThatThrownBy(reader(source).load()::collect)
        .hasMessageContaining("the disk is gone")
        .extracting(SparkTest::conditionOfJob)
        .isEqualTo(ERROR);
  }

  @Test
  void sendsALibrarysLogToSparks() {
    var text = new StringWriter();
    var layout = PatternLayout.newBuilder().withPattern("%p %m%n").build();
    var appender = WriterAppender.createAppender(layout, null, text, "test", false, true);
    var logger = (Logger) LogManager.getLogger("dev.nativesource.library");
    appender.start();
    logger.addAppender(appender);
    logger.setAdditive(false);
    logger.setLevel(Level.INFO);
    try {
      Script source =
          ids(1)
              .on("plan_partitions", Commands.log(2, "planning"), Commands.log(4, "a detail"))
              .on("read", "on_thread", Commands.log(3, "reading"));

      reader(source).load().collect();
    } finally {
      logger.removeAppender(appender);
    }

    assertThat(text.toString().lines()).containsExactly("WARN planning", "INFO reading");
  }
}
