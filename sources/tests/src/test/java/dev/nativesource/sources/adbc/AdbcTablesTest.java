package dev.nativesource.sources.adbc;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.database.Database;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.Scan;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables that a database has, their types, and the options that name them. */
class AdbcTablesTest extends AdbcTest {
  private static final List<String> ODD_NAMES =
      List.of("MixedCase", "a.b", "it's \"so\"", "x\"; drop table t; --", "a%", "ab", "$1 ? é\\");

  @EachDriver
  void listsAndReadsWhateverTheNames(String driver) {
    List<String> namespace = driver.equals("sqlite") ? List.of() : List.of("Odd \"one\".s'");
    String prefix = namespace.isEmpty() ? "" : quoteName(namespace.getFirst()) + ".";
    List<String> statements = new ArrayList<>();
    namespace.forEach(name -> statements.add("create schema " + quoteName(name)));
    for (String name : ODD_NAMES) {
      String table = prefix + quoteName(name);
      statements.add("create table %s (%s bigint, note text)".formatted(table, quoteName(name)));
      statements.add("insert into %s values (1, %s), (2, '')".formatted(table, quoteText(name)));
    }
    statements.add("create view %sseen as select * from %1$sab".formatted(prefix));
    Database database = create(driver).execute(statements.toArray(String[]::new));

    try (NativeSource source = database.open()) {
      Catalog catalog = source.catalog();
      assertThat(catalog.namespaces()).contains(namespace).doesNotHaveDuplicates();
      assertThat(catalog.tables(namespace))
          .containsExactlyInAnyOrderElementsOf(
              Stream.concat(ODD_NAMES.stream(), Stream.of("seen")).toList());
      assertThat(Stream.of("mixedcase", "a_", "%", "missing"))
          .allSatisfy(name -> assertThat(catalog.findTable(namespace, name)).as(name).isEmpty());
      assertThat(catalog.findTable(List.of("%"), "ab")).isEmpty();
      for (String name : ODD_NAMES) {
        try (NativeSource table = catalog.open(namespace, name)) {
          Scan scan = table.scan().where(column("note").equalTo(name));
          assertThat(table.schema().names()).containsExactly(name, "note");
          assertThat(rows(scan.orderBy(SortKey.descending(name)).limit(1)))
              .containsExactly(listOf(1, name));
          assertThat(rows(scan.groupBy(name).aggregate(Aggregate.sum(name))))
              .containsExactly(listOf(1, 1));
        }
      }
    }
  }

  @EachDriver
  void aQueryIsATable(String driver) {
    Database database = numbers(driver);
    try (NativeSource source =
        database.open(
            "query", "select n, n * 2 as twice from t -- a comment",
            "partitionColumn", "n",
            "partitions", "2")) {
      assertThat(source.scan().partitions()).hasSize(2);
      assertThat(rows(source.scan().where(column("twice").greaterThan(2))))
          .containsExactlyInAnyOrder(listOf(2, 4), listOf(3, 6));
    }
  }

  @Test
  void postgresqlsTypes() {
    assertTypes(
        Database.postgresql().execute("create extension citext"),
        new Typed("smallint", "-32768", "smallint", -32768),
        new Typed("integer", "7", "int", 7),
        new Typed("real", "'NaN'", "float", Float.NaN),
        new Typed("double precision", "'-0'", "double", -0.0),
        new Typed("numeric(10,2)", "-0.5", "decimal(10,2)", new BigDecimal("-0.50")),
        new Typed("numeric(38)", "9".repeat(38), "decimal(38,0)", new BigDecimal("9".repeat(38))),
        new Typed("numeric(20,20)", "1e-20", "decimal(20,20)", new BigDecimal("1e-20")),
        new Typed("numeric", "1.250", "string", "1.250"),
        new Typed("boolean", "true", "boolean", true),
        new Typed("varchar(5)", "'é😀'", "string", "é😀"),
        new Typed("citext", "'Ab'", "string", "Ab"),
        new Typed("inet", "'10.0.0.0/8'", "string", "10.0.0.0/8"),
        new Typed("oid", "4000000000", "string", "4000000000"),
        new Typed("bytea", "'\\x00ff'", "binary", "00ff"),
        new Typed("date", "'1969-12-31'", "date", -1),
        new Typed("timestamp", "'1970-01-01 00:00:01'", "timestamp_ntz", 1_000_000),
        new Typed("timestamptz", "'1970-01-01 01:00:00+01'", "timestamp", 0),
        new Typed("integer[]", "'{1,null}'", "array<int>", listOf(1, null)));
  }

  @Test
  void duckdbsTypes() {
    assertTypes(
        create("duckdb"),
        new Typed("tinyint", "-128", "tinyint", -128),
        new Typed("double", "'-0.0'", "double", -0.0),
        new Typed("decimal(10,2)", "-0.5", "decimal(10,2)", new BigDecimal("-0.50")),
        new Typed("text", "'é😀'", "string", "é😀"),
        new Typed("date", "'1969-12-31'", "date", -1),
        new Typed("timestamptz", "'1970-01-01 01:00:00+01'", "timestamp", 0),
        new Typed("struct(a integer)", "{a: 1}", "struct<a:int>", listOf(1)));
  }

  @Test
  void sqlitesTypes() {
    assertTypes(
        create("sqlite"),
        new Typed("integer", "9223372036854775807", "bigint", Long.MAX_VALUE),
        new Typed("real", "2", "double", 2.0),
        new Typed("text", "'07'", "string", "07"),
        new Typed("blob", "x'00ff'", "binary", "00ff"));
  }

  private record Typed(String declared, String sql, String type, Object value) {}

  /** Thousands of nulls come first, which tell a driver nothing of a column's type. */
  private void assertTypes(Database database, Typed... columns) {
    List<Typed> all = List.of(columns);
    var declared = all.stream().map(it -> "c" + all.indexOf(it) + " " + it.declared).toList();
    database.execute(
        "create table t (%s)".formatted(String.join(",", declared)),
        "insert into t (c0) values " + String.join(",", Collections.nCopies(3000, "(null)")),
        "insert into t values (%s)"
            .formatted(String.join(",", all.stream().map(Typed::sql).toList())));

    try (NativeSource source = database.open("table", "t")) {
      assertThat(source.schema().columns())
          .map(Column::type)
          .isEqualTo(all.stream().map(it -> ColumnType.parse(it.type)).toList());
      assertThat(rows(source.scan()))
          .hasSize(3001)
          .containsOnly(
              listOf(new Object[all.size()]), listOf(all.stream().map(Typed::value).toArray()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          postgresql | numeric(10,2) | 'NaN'                                     | odd
          postgresql | date          | 'infinity'                                | odd
          postgresql | timestamptz   | '-infinity'                               | odd
          postgresql | integer[]     | '{{1,2},{3,4}}'                           | odd
          duckdb     | timestamp     | 'infinity'                                | odd
          duckdb     | hugeint       | '170141183460469231731687303715884105727' | DECIMAL(38,0)
          duckdb     | uhugeint      | '340282366920938463463374607431768211455' | DECIMAL(38,0)
          sqlite     | integer       | 'many'                                    | odd
          sqlite     | integer       | 1.5                                       | odd
          """)
  void aValueThatItsTypeCannotHoldIsAnError(String driver, String type, String sql, String word) {
    Database database =
        create(driver)
            .execute("create table t (odd " + type + ")", "insert into t values (" + sql + ")");
    assertFails(() -> rows(database, "table", "t")).hasMessageContaining(word);
  }

  @Test
  void moneyAndRowsOfPostgresqlAreText() {
    String query = "select 1.5::money as price, t as whole from t where n = 1";
    assertThat(rows(numbers("postgresql"), "query", query)).containsExactly(listOf("$1.50", "(1)"));
  }

  @EachDriver
  void whatIsMissingIsNamed(String driver) {
    Database database = numbers(driver);
    assertFails(() -> rows(database, "table", "absent")).hasMessageContaining("absent");
    assertFails(() -> rows(database, "table", "t", "partitionColumn", "absent", "partitions", "2"))
        .hasMessageContaining("absent");
    assertFails(() -> rows(database, "table", "t", "query", "select 1"))
        .hasMessageContainingAll("table", "query");
  }

  @Test
  void aDriverIsOnlyTheNameOfAManifest() {
    Database database = numbers("sqlite");
    Path drivers = Database.INSTALLED.resolve("drivers");
    assertThat(
            List.of(
                drivers.resolve("sqlite.toml").toString(),
                drivers.resolve("sqlite").toString(),
                Database.LIBRARY.toString(),
                "../drivers/sqlite",
                "sqlite.toml",
                "libm.so.6"))
        .allSatisfy(
            driver ->
                assertFails(() -> rows(database, "table", "t", "driver", driver))
                    .hasMessageContaining("manifest"));
    // The system has a library of this name.
    assertFails(() -> rows(database, "table", "t", "driver", "m"))
        .hasMessageContaining("'m' is not installed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "duckdb"})
  void aMissingFileIsNotCreated(String driver) {
    Database database = create(driver);
    assertFails(() -> rows(database, "query", "select 1 as n"))
        .hasMessageContaining("cannot connect");
    assertThat(directory).isEmptyDirectory();
  }

  @EachDriver
  void aQueryCannotWrite(String driver) {
    Database database = numbers(driver);
    Path copy = directory.resolve("copy");
    List<String> writes = new ArrayList<>(List.of("delete from t returning n", "drop table t"));
    switch (driver) {
      case "sqlite" -> writes.add("vacuum into " + quoteText(copy.toString()));
      case "duckdb" -> writes.add("copy t to " + quoteText(copy.toString()));
      default -> {
        database.execute(
            "create function wipe() returns bigint as 'delete from t returning n' language sql");
        writes.add("select wipe()");
        writes.add("with gone as (delete from t returning n) select * from gone");
        writes.add("commit; begin read write; delete from t; commit");
      }
    }

    for (String write : writes) {
      assertFails(() -> rows(database, "query", write));
      String inside = "select 1 as n) as q; %s; select * from (select 1 as n".formatted(write);
      assertFails(() -> rows(database, "query", inside));
      assertThat(copy).as(write).doesNotExist();
    }
    assertThat(rows(database, "table", "t")).hasSize(3);
  }

  private Database numbers(String driver) {
    return create(driver)
        .execute("create table t (n bigint)", "insert into t values (1), (2), (3)");
  }
}
