package dev.nativesource.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NativeCatalogTest extends SparkTest {
  private static final String SETTING = "spark.sql.catalog.spark_catalog";
  private static final String SAVE =
      "CREATE TABLE t USING native OPTIONS (source 'native_parquet') AS SELECT 1L";

  @AfterEach
  void dropTable() {
    SparkSession.setActiveSession(spark);
    spark.sql("DROP TABLE IF EXISTS t");
  }

  private SparkSession session(boolean withCatalog) {
    SparkSession session = spark.newSession();
    spark
        .conf()
        .getAll()
        .foreach(it -> session.sessionState().conf().settings().put(it._1(), it._2()));
    session.conf().unset(SETTING);
    if (withCatalog) {
      session.conf().set(SETTING, NativeCatalog.class.getName());
    }
    SparkSession.setActiveSession(session);
    return session;
  }

  @Test
  void holdsNativeTablesAndSparksOwnOnEveryVersion() {
    SparkSession session = session(true);

    session.sql(SAVE);
    session.sql("INSERT INTO t VALUES (2)");
    assertThat(firstColumn(session.table("t"))).containsExactlyInAnyOrder(1L, 2L);
    session.sql("DROP TABLE t");
    session.sql("CREATE TABLE t USING parquet AS SELECT 3L AS id");
    assertThat(firstColumn(session.table("t"))).containsExactly(3L);
  }

  @Test
  void isNamedWhereASessionNeedsIt() {
    session(true).sql(SAVE);
    SparkSession plain = session(false);

    if (Sparks.isAtLeast("4.0")) {
      assertThat(firstColumn(plain.table("t"))).containsExactly(1L);
      return;
    }
    var replace = plain.range(5).write().format("cpp_jsonl").mode("overwrite");
    assertCondition(ERROR, () -> plain.table("t").collect()).hasMessageContaining(SETTING);
    assertCondition(ERROR, () -> plain.sql(SAVE.replace(" t ", " u ")))
        .hasMessageContaining(SETTING);
    assertCondition(ERROR, () -> plain.sql("CREATE TABLE u USING rust_range"))
        .hasMessageContaining(SETTING);
    assertThatThrownBy(() -> replace.saveAsTable("t")).hasMessageContaining(SETTING);
    assertThat(firstColumn(session(true).table("t"))).containsExactly(1L);
  }
}
