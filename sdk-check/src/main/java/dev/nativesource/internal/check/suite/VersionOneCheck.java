package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Meets the library as a host without extensions, which has only the basic form of each column. */
final class VersionOneCheck {
  private static final int SAMPLES = 10;
  private static final String HOW = "under a host without extensions";

  private final SourceUnderTest subject;
  private final HostExchange strict;

  private VersionOneCheck(SourceUnderTest subject) {
    this.subject = subject;
    strict = subject.host().offering(List.of());
  }

  static String run(SourceUnderTest subject) {
    if (!subject.declared().plansReads()) {
      throw SkipException.undeclared("batch reads or streams");
    }
    if (subject.declared().needsHostFiles()) {
      throw new SkipException("a host without extensions cannot reach its locations");
    }
    var check = new VersionOneCheck(subject);
    SourceSchema basic = subject.schemaFor(check.strict);
    return basic.equals(subject.schema())
        ? check.compare(subject.reference())
        : check.compareBasicForms(basic);
  }

  private String compare(ReferenceScan reference) {
    read(reference.planner());
    return CompatibilityChecks.sameRows(subject, reference, strict, HOW);
  }

  private String compareBasicForms(SourceSchema basic) {
    Sample sample = subject.reference().sample();
    List<Column> columns = sample.schema().columns();
    List<Integer> comparable = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      // A file may hold a duration as an integer, which is all that such a host then learns of it.
      if (!basic.columns().contains(column.basic())) {
        continue;
      }
      if (!sample.fitsBasicForm(i)) {
        requireRefusal(column);
      } else if (sample.whole() || !hasOtherUnit(column)) {
        comparable.add(i);
      }
    }
    if (comparable.isEmpty()) {
      throw new SkipException("it has no column whose basic form can be compared");
    }
    Sample converted = sample.inBasicForm(comparable);
    Planner planner = subject.planner().withSchema(converted.schema());
    return compare(new ReferenceScan(subject, planner, converted))
        + ", in the basic form of "
        + (comparable.size() < columns.size() ? comparable.size() + " of " : "")
        + Counts.of(columns.size(), "column");
  }

  /** A value beyond the sample may then have no basic form, and rightly fail a read. */
  private static boolean hasOtherUnit(Column column) {
    ArrowType type = column.type().arrowType();
    return (type instanceof ArrowType.Timestamp time && time.getUnit() != TimeUnit.MICROSECOND)
        || (type instanceof ArrowType.Duration span && span.getUnit() != TimeUnit.MICROSECOND)
        || column.children().stream().anyMatch(VersionOneCheck::hasOtherUnit);
  }

  private void requireRefusal(Column column) {
    Planner planner = subject.planner().withSchema(SourceSchema.of(column.basic()));
    try {
      if (!read(planner)) {
        return;
      }
    } catch (Fault fault) {
      if (fault.code() == ErrorCode.SOURCE_FAILED) {
        return;
      }
      throw fault;
    }
    subject.trace().request(planner.describe(Request.PLAIN.select(List.of(column.name()))));
    throw Fault.violation(
        "the column (%s) has a value that %s cannot hold, so expected an error %s but found rows"
            .formatted(column, column.type().basic(), HOW));
  }

  /** Returns whether it reached the end of the rows. */
  private boolean read(Planner planner) {
    Plan plan = subject.plan(planner, strict);
    return plan.read(strict, subject.bounds().budget(plan.schema(), SAMPLES), (cursor, rows) -> {});
  }
}
