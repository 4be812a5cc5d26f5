package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.messages.MessageScanHandle;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.scan.ScanAnswer;
import dev.nativesource.schema.SourceSchema;
import java.util.function.Consumer;

/**
 * Plans with a batch reader, by the negotiation that applications use.
 *
 * @param beforePlanning gets the reader after the pushdown
 */
public record BatchPlanner(
    SourceDefinition source, SourceSchema schema, Consumer<ScanHandle> beforePlanning)
    implements Planner {
  public BatchPlanner(SourceDefinition source, SourceSchema schema) {
    this(source, schema, reader -> {});
  }

  @Override
  public BatchPlanner withSchema(SourceSchema other) {
    return new BatchPlanner(source, other, beforePlanning);
  }

  public MessageScanHandle open(HostExchange host) {
    return host.driver().openScan(source, schema);
  }

  @Override
  public Answer plan(HostExchange host, Request request) {
    try (ScanHandle reader = open(host)) {
      return negotiate(reader, request);
    }
  }

  public Answer negotiate(ScanHandle reader, Request request) {
    ScanAnswer answer = request.over(schema).negotiate(reader);
    beforePlanning.accept(reader);
    PartitionPlan planned = reader.plan();
    return new Answer(
        new Plan(answer.sentSchema(), planned).withFilters(request.runtimeFilters()),
        answer.sent(),
        answer.complete(),
        answer.limitOffered() ? request.limit() : null,
        answer.limitPushed(),
        answer.aggregatesPushed()
            || answer.topNPushed()
            || !answer.sentSchema().equals(ReadPlan.project(schema, answer.sent())),
        planned.layout());
  }
}
