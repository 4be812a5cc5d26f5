package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.schema.Column.optional;
import static dev.nativesource.schema.Column.required;
import static dev.nativesource.schema.ColumnType.INTEGER;
import static dev.nativesource.schema.ColumnType.LONG;
import static dev.nativesource.schema.ColumnType.STRING;
import static dev.nativesource.schema.ColumnType.UNSUPPORTED;
import static dev.nativesource.testlibrary.RawArrays.ints;
import static dev.nativesource.testlibrary.RawArrays.longs;
import static dev.nativesource.testlibrary.RawArrays.range;
import static dev.nativesource.testlibrary.RawArrays.strings;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static dev.nativesource.testlibrary.Rows.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.internal.wire.Messages.DataType;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.wire.Messages.StructField;
import dev.nativesource.internal.wire.Messages.StructType;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.RandomValues;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WireSchemas;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Schemas that the library infers or the user gives. */
class SchemaTest extends BoundaryTest {
  private static StructType readerSchema(Script script) {
    return script
        .ledger()
        .request("open_reader", OpenRequest.parser())
        .getBatchReader()
        .getSchema();
  }

  @Test
  void everyTypeCrossesInBothDirections() {
    List<Column> columns = new ArrayList<>();
    for (ColumnType type : RandomValues.LEAVES) {
      columns.add(optional("plain " + type, type));
      columns.add(required("array " + type, new ColumnType.Array(type, false)));
      columns.add(optional("map " + type, new ColumnType.Map(STRING, type, false)));
      columns.add(optional("struct " + type, structOf(required("語", type), optional("", type))));
    }
    Script script = script().declares(columns.toArray(Column[]::new));
    NativeSource source = open(script);
    assertThat(source.schema().columns()).isEqualTo(columns);
    source.scan().reader().close();
    assertThat(readerSchema(script)).isEqualTo(WireSchemas.of(columns));
    assertThat(script.ledger().steps()).containsOnlyOnce("infer_schema");
  }

  @Test
  void aSourceWithoutASchemaNeedsTheUsers() {
    NativeSource source = open(script().sends(struct(range(0, 2).named("id"))));
    assertFails(INVALID_ARGUMENT, source::scan, "the user must give one");
    assertThat(firsts(source.scan(SourceSchema.of(ID)))).isEqualTo(idRange(0, 2));
  }

  @Test
  void aUsersSchemaReplacesTheInferredOne() {
    Script script = oneColumn(optional("id", INTEGER), ints(0, 1));
    assertThat(firsts(open(script).scan(SourceSchema.of(ID)))).isEqualTo(idRange(0, 2));
    assertThat(readerSchema(script)).isEqualTo(WireSchemas.of(List.of(ID)));
    assertThat(script.ledger().steps()).doesNotContain("infer_schema");
  }

  @Test
  void batchesMustMatchTheUsersSchema() {
    Scan scan = open(ids().stream(idBatch(0, 2))).scan(SourceSchema.of(optional("id", STRING)));
    assertFails(CONTRACT_VIOLATED, () -> rows(scan), "column id", "string");
  }

  static Stream<ColumnType> unsupportedTypes() {
    return Stream.of(
        UNSUPPORTED,
        arrayOf(UNSUPPORTED),
        mapOf(STRING, UNSUPPORTED),
        structOf(ID, optional("v", UNSUPPORTED)));
  }

  @ParameterizedTest
  @MethodSource("unsupportedTypes")
  void anUnsupportedColumnIsListedAndRefusedByName(ColumnType type) {
    Column variant = optional("variant", type);
    Script script = ids().declares(variant, ID).stream(idBatch(0, 2));
    NativeSource source = open(script);
    assertThat(source.schema().columns()).containsExactly(variant, ID);
    Scan scan = source.scan();
    assertFails(UNSUPPORTED_TYPE, () -> scan.read(allocator), "column variant");
    assertFails(UNSUPPORTED_TYPE, () -> scan.select("id", "variant"), "column variant");
    assertFails(UNSUPPORTED_TYPE, () -> scan.where(column("variant").isNull()), "column variant");

    assertThat(firsts(scan.select("id").where(column("id").equalTo(1)))).isEqualTo(listOf(1));
    assertThat(readerSchema(script)).isEqualTo(WireSchemas.of(List.of(ID)));
  }

  @Test
  void twoColumnsOfOneNameAreBothReadButCannotBeNamed() {
    Script script =
        script()
            .declares(optional("a", LONG), optional("a", STRING), ID)
            .sends(
                struct(
                    longs(7, 8).named("a"), strings("x", "y").named("a"), range(0, 2).named("id")))
            .option("prune", true);
    Scan scan = open(script).scan();
    assertThat(rows(scan.where(column("id").equalTo(1)))).containsExactly(listOf(8, "y", 1));
    assertThat(firsts(scan.select("id"))).isEqualTo(idRange(0, 2));
    assertFails(INVALID_ARGUMENT, () -> scan.select("a"), "column a is ambiguous");
    assertFails(INVALID_ARGUMENT, () -> scan.where(column("a").isNull()), "column a is ambiguous");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a.b", "`a`", "say \"hi\"\\", "語\n😀", "%s {}"})
  void aNameIsOnlyText(String name) {
    Script script =
        script()
            .declares(ID, optional(name, LONG))
            .sends(struct(range(0, 2).named("id"), longs(5, 6).named(name)))
            .option("prune", true);
    assertThat(rows(open(script).scan().select(name).where(column(name).equalTo(6))))
        .containsExactly(listOf(6));
  }

  @Test
  void aNulInANameIsRefusedBeforeAReaderOpens() {
    Script script = script();
    SourceSchema schema = SourceSchema.of(optional("a\0b", LONG));
    assertFails(INVALID_ARGUMENT, () -> open(script).scan(schema), "a\\0b", "NUL");
    assertThat(script.ledger().steps()).containsExactly("open_source");
  }

  static Stream<DataType> impossibleTypes() {
    var decimal = DataType.Decimal.newBuilder();
    return Stream.of(
            DataType.newBuilder().setDecimal(decimal.clone()),
            DataType.newBuilder().setDecimal(decimal.clone().setPrecision(39)),
            DataType.newBuilder().setDecimal(decimal.clone().setPrecision(5).setScale(6)),
            DataType.newBuilder()
                .setDayTimeInterval(DataType.DayTimeInterval.newBuilder().setEndField(4)),
            DataType.newBuilder()
                .setYearMonthInterval(DataType.YearMonthInterval.newBuilder().setStartField(1)))
        .map(DataType.Builder::build);
  }

  @ParameterizedTest
  @MethodSource("impossibleTypes")
  void aTypeWithImpossibleParametersIsAnError(DataType type) {
    var field = StructField.newBuilder().setName("odd").setDataType(type);
    NativeSource source = open(script().declares(StructType.newBuilder().addFields(field).build()));
    assertFails(CONTRACT_VIOLATED, source::schema, "column odd", "expected", "found");
  }
}
