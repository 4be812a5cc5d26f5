package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.messages.MessageDriver;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.schema.SourceSchema;
import java.util.List;

/** Plans one whole file, at an absolute path or a location, with the file format extension. */
public record FilePlanner(SourceDefinition source, SourceSchema schema, String file, long size)
    implements Planner {
  @Override
  public FilePlanner withSchema(SourceSchema other) {
    return new FilePlanner(source, other, file, size);
  }

  @Override
  public String describe(Request request) {
    return request.limit(null) + " in the file " + file.substring(file.lastIndexOf('/') + 1);
  }

  /** Returns the partition for some of the file's bytes. */
  public ByteString range(long start, long end) {
    return MessageDriver.fileRange(file, start, end - start);
  }

  @Override
  public Answer plan(HostExchange host, Request request) {
    List<Integer> columns = request.over(schema).neededFor(request.predicates()).positions();
    SourceSchema wanted = ReadPlan.project(schema, columns);
    try (SourceHandle format = host.driver().openSource(source)) {
      ByteString state = format.planFileReads(wanted, request.predicates());
      return new Answer(
          new Plan(wanted, state, List.of(range(0, size)), request.runtimeFilters()), columns);
    }
  }
}
