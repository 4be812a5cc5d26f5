package dev.nativesource.internal.check.host;

import com.google.protobuf.ByteString;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.SourceSchema;
import java.nio.file.Path;
import java.util.List;

/** Plans one whole file with the file format extension. */
public record FilePlanner(Messages.DataSource source, SourceSchema schema, Path file, long size)
    implements Planner {
  @Override
  public String describe(Request request) {
    return request.limit(null) + " in the file " + file.getFileName();
  }

  /** Returns the partition for some of the file's bytes. */
  public ByteString range(long start, long end) {
    return Extensions.FileRange.newBuilder()
        .setPath(file.toString())
        .setStart(start)
        .setLength(end - start)
        .build()
        .toByteString();
  }

  @Override
  public Answer plan(Host host, Request request) {
    List<Integer> columns = needed(request, request.predicates());
    SourceSchema wanted = ReadPlan.project(schema, columns);
    var reads =
        Extensions.PlanFileReads.newBuilder()
            .setSchema(SchemaCodec.encode(wanted))
            .addAllPredicatesJson(
                request.predicates().stream().map(PredicateJson::encode).toList());
    try (Handle format = host.open(source)) {
      ByteString state =
          format
              .call(CallRequestCompanion.newBuilder().setPlanFileReads(reads))
              .getPlanFileReads()
              .getState();
      return new Answer(
          new Plan(wanted, state, List.of(range(0, size))), columns, List.of(), null, false);
    }
  }
}
