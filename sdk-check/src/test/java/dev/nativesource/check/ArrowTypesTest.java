package dev.nativesource.check;

import static dev.nativesource.check.Check.ARROW_SCHEMA;
import static dev.nativesource.check.Check.PREDICATES;
import static dev.nativesource.check.Check.VERSION_1_HOST;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.internal.wire.Extensions.ArrowField;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.InferSchemaReply;
import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WireSchemas;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The faults that only a source with Arrow's types can have. */
class ArrowTypesTest {
  private static final Column MOMENT = Column.optional("c", ColumnType.TIMESTAMP_NTZ);
  private static final Column NO_BASIC_FORM = Column.optional("c", ColumnType.UNSUPPORTED);

  private static ArrowField.Builder field(String format) {
    return ArrowField.newBuilder().setName("c").setFormat(format).setNullable(true);
  }

  private static Script declaring(ArrowField.Builder arrow, Column... basic) {
    var reply = InferSchemaReply.newBuilder().setSchema(WireSchemas.of(List.of(basic)));
    return new Script()
        .option("extensions", "1 7")
        .on(
            "infer_schema",
            Commands.reply(
                CallReply.newBuilder().setInferSchema(reply),
                CallReplyCompanion.newBuilder()
                    .setArrowSchema(ArrowSchema.newBuilder().addFields(arrow))));
  }

  private static RawArray batch(String format, int width, long... values) {
    return struct(fixed(format, width, values).named("c"));
  }

  private static Result failure(Check check, Script script) {
    return Runs.onlyFailure(Runs.here(check, script.options(), null), check);
  }

  @Test
  void twoFormsThatAgreePass() {
    for (Script script :
        List.of(declaring(field("tsn:"), MOMENT), declaring(field("ttn"), NO_BASIC_FORM))) {
      Runs.assertPasses(Runs.here(ARROW_SCHEMA, script.options(), null), ARROW_SCHEMA);
    }
  }

  @Test
  void aStructTypeThatIsNotTheBasicFormIsFound() {
    assertThat(failure(ARROW_SCHEMA, declaring(field("tsn:UTC"), MOMENT)).detail())
        .isEqualTo(
            "its ArrowSchema has the column (c timestamp(9)), so expected (c timestamp) in its"
                + " StructType but found (c timestamp_ntz)");
    assertThat(failure(ARROW_SCHEMA, declaring(field("tsn:").setNullable(false), MOMENT)).detail())
        .contains("expected (c timestamp_ntz not null)");
    assertThat(failure(ARROW_SCHEMA, declaring(field("ttn"), MOMENT)).detail())
        .contains("expected (c unsupported)");
    assertThat(failure(ARROW_SCHEMA, declaring(field("ttn").setName("d"), NO_BASIC_FORM)).detail())
        .endsWith("but found (c unsupported)");
    assertThat(failure(ARROW_SCHEMA, declaring(field("tsn:"), MOMENT, MOMENT)).detail())
        .isEqualTo("its ArrowSchema has 1 column, but its StructType has 2");
  }

  @Test
  void aMissingArrowSchemaIsFound() {
    Script script = new Script().option("extensions", "1 7").declares(MOMENT);

    assertThat(failure(ARROW_SCHEMA, script).detail()).startsWith("its ArrowSchema has 0 columns");
  }

  @Test
  void nanosecondsThatReachAHostWithoutExtensionsAreFound() {
    for (long count : List.of(1000L, 1L)) {
      Script script = declaring(field("tsn:"), MOMENT).sends(batch("tsn:", 8, count));

      assertThat(failure(VERSION_1_HOST, script).detail())
          .contains("expected Timestamp(MICROSECOND, null) but found Timestamp(NANOSECOND, null)");
    }
  }

  @Test
  void aFalseClaimIsFoundWithTheValuesOfATime() {
    Script script =
        declaring(field("ttm"), NO_BASIC_FORM)
            .sends(batch("ttm", 4, 30_600_250, 86_400_001))
            .on("push_predicates", Commands.replyUses(PredicateUse.PREDICATE_USE_COMPLETE));

    assertThat(failure(PREDICATES, script).detail())
        .contains("completely, but sent")
        .contains("TIME '08:30:00.25'");
  }
}
