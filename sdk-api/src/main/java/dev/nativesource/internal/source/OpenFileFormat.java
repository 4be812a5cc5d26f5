package dev.nativesource.internal.source;

import com.google.protobuf.ByteString;
import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.protocol.Connection;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.read.FileReadPlan;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.scan.LargePredicates;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.write.Coordinator;
import dev.nativesource.internal.write.FileWritePlan;
import dev.nativesource.internal.write.WritePlan;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Makes the file format calls on a data source handle.
 *
 * @param require refuses an action unless the source is open and declares a capability
 */
record OpenFileFormat(Connection connection, BiConsumer<Capability, String> require)
    implements FileFormat {
  private Extensions.FileFormat description() {
    return connection.companion().getFileFormat();
  }

  @Override
  public boolean isSplittable() {
    return description().getSplittable();
  }

  @Override
  public String fileExtension() {
    String extension = description().getFileExtension();
    // Hosts append it to paths.
    if (!extension.matches("[\\w.-]*")) {
      throw connection
          .endpoint()
          .refuse(
              ErrorCode.CONTRACT_VIOLATED,
              "name its files",
              "expected an extension of letters, digits and . _ - but found " + extension);
    }
    return extension;
  }

  @Override
  public Map<String, String> sparkSettings() {
    return description().getSparkSettingsMap();
  }

  @Override
  public Optional<SourceSchema> inferSchema(List<Path> files) {
    String action = "infer the schema of files";
    require.accept(Capability.FILE_READ, action);
    var request = Extensions.InferFileSchema.newBuilder();
    files.forEach(file -> request.addPaths(file.toAbsolutePath().toString()));
    Messages.StructType reply =
        connection
            .call(action, CallRequestCompanion.newBuilder().setInferFileSchema(request))
            .getInferFileSchema()
            .getSchema();
    return reply.getFieldsCount() == 0
        ? Optional.empty()
        : Optional.of(
            Fault.report(connection.endpoint().source(), action, () -> SchemaCodec.decode(reply)));
  }

  @Override
  public FileReaderFactory readerFactory(SourceSchema schema, List<Predicate> hints) {
    String action = "read files";
    require.accept(Capability.FILE_READ, action);
    var request = Extensions.PlanFileReads.newBuilder().setSchema(encode(schema, action));
    LargePredicates.summarize(PredicateJson.pushable(bind(hints, schema, action), schema))
        .forEach(hint -> request.addPredicatesJson(PredicateJson.encode(hint)));
    ByteString state =
        connection
            .call(action, CallRequestCompanion.newBuilder().setPlanFileReads(request))
            .getPlanFileReads()
            .getState();
    List<Integer> all = IntStream.range(0, schema.columns().size()).boxed().toList();
    return new FileReadPlan(
        new ReadPlan(
            connection.endpoint().origin(), state, schema, all, List.of(), ReadPlan.NO_LIMIT));
  }

  private List<Predicate> bind(List<Predicate> hints, SourceSchema schema, String action) {
    try {
      return hints.stream().flatMap(hint -> hint.bind(schema).conjuncts().stream()).toList();
    } catch (IllegalArgumentException e) {
      throw connection
          .endpoint()
          .refuse(ErrorCode.INVALID_ARGUMENT, action, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public FileWriterFactory writerFactory(SourceSchema schema) {
    String action = "write files";
    require.accept(Capability.FILE_WRITE, action);
    var request = Extensions.PlanFileWrites.newBuilder().setSchema(encode(schema, action));
    ByteString state =
        connection
            .call(action, CallRequestCompanion.newBuilder().setPlanFileWrites(request))
            .getPlanFileWrites()
            .getState();
    return new FileWritePlan(
        new WritePlan(connection.endpoint().origin(), state, schema, Coordinator.BATCH_EPOCH));
  }

  private Messages.StructType encode(SourceSchema schema, String action) {
    return Fault.report(
        connection.endpoint().source(), action, () -> SchemaCodec.encodeSupported(schema));
  }
}
