package dev.nativesource.internal.messages;

import dev.nativesource.Capability;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.metric.Metric;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.SourceSchema;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A {@code DataSource}. */
public final class MessageSourceHandle extends MessageHandle implements SourceHandle {
  MessageSourceHandle(Channel channel) {
    super(channel);
  }

  @Override
  public Set<Capability> capabilities() {
    Set<Capability> declared = EnumSet.allOf(Capability.class);
    declared.removeIf(capability -> !declares(capability));
    return Collections.unmodifiableSet(declared);
  }

  private boolean declares(Capability capability) {
    Extensions.FileFormat files = channel.companion().getFileFormat();
    return switch (capability) {
      case BATCH_READ, MICRO_BATCH_READ, BATCH_WRITE, STREAMING_WRITE, TRUNCATE ->
          channel
              .reply()
              .getCapabilitiesList()
              .contains(Messages.Capability.valueOf("CAPABILITY_" + capability));
      case STATISTICS,
          EXACT_FILTERS,
          ADMISSION_CONTROL,
          ARROW_TYPES,
          HOST_FILES,
          CATALOG,
          NESTED_FIELDS,
          AGGREGATES,
          TOP_N,
          RUNTIME_FILTERS,
          PARTITION_ATTRIBUTES,
          SECRETS ->
          channel.has(Extension.valueOf("EXTENSION_" + capability));
      case PARTITIONED_WRITE -> channel.has(Extension.EXTENSION_PARTITIONED_WRITES);
      case FILE_READ -> channel.has(Extension.EXTENSION_FILE_FORMAT) && files.getReadable();
      case FILE_WRITE -> channel.has(Extension.EXTENSION_FILE_FORMAT) && files.getWritable();
    };
  }

  @Override
  public List<Metric> metrics() {
    return channel.has(Extension.EXTENSION_METRICS)
        ? channel.companion().getMetricsList().stream().map(MessageSourceHandle::decode).toList()
        : List.of();
  }

  @Override
  public Set<String> secretOptions() {
    Set<String> keys = new TreeSet<>();
    if (channel.has(Extension.EXTENSION_SECRETS)) {
      channel
          .companion()
          .getSecretOptionsList()
          .forEach(key -> keys.add(key.toLowerCase(Locale.ROOT)));
    }
    return Collections.unmodifiableSet(keys);
  }

  @Override
  public List<List<String>> namespaces() {
    return channel.call(
        CallRequestCompanion.newBuilder()
            .setListNamespaces(Extensions.ListNamespaces.getDefaultInstance()),
        reply ->
            reply.getListNamespaces().getNamespacesList().stream()
                .map(it -> List.copyOf(it.getNamesList()))
                .toList());
  }

  @Override
  public List<String> tables(List<String> namespace) {
    var request = Extensions.ListTables.newBuilder().setNamespace(encode(namespace));
    return channel.call(
        CallRequestCompanion.newBuilder().setListTables(request),
        reply -> reply.getListTables().getNamesList());
  }

  @Override
  public Optional<Map<String, String>> findTable(List<String> namespace, String name) {
    var request = Extensions.FindTable.newBuilder().setNamespace(encode(namespace)).setName(name);
    Extensions.FoundTable table =
        channel.call(
            CallRequestCompanion.newBuilder().setFindTable(request),
            Extensions.CallReplyCompanion::getFindTable);
    return table.getFound() ? Optional.of(table.getOptionsMap()) : Optional.empty();
  }

  private static Extensions.Namespace encode(List<String> namespace) {
    return Extensions.Namespace.newBuilder().addAllNames(namespace).build();
  }

  @Override
  public FileDeclarations files() {
    Extensions.FileFormat files = channel.companion().getFileFormat();
    return new FileDeclarations(
        files.getSplittable(), files.getFileExtension(), files.getSparkSettingsMap());
  }

  @Override
  public Optional<SourceSchema> inferSchema() {
    var request =
        CallRequest.newBuilder().setInferSchema(Messages.InferSchema.getDefaultInstance()).build();
    return channel.exchange(
        request, request.getCallCase(), it -> decode(it.envelope().getInferSchema(), it));
  }

  @Override
  public Optional<SourceSchema> inferFileSchema(List<String> files) {
    var paths = Extensions.InferFileSchema.newBuilder().addAllPaths(files);
    var request = CallRequestCompanion.newBuilder().setInferFileSchema(paths).build();
    return channel.exchange(
        request, request.getCallCase(), it -> decode(it.companion().getInferFileSchema(), it));
  }

  @Override
  public ByteString planFileReads(SourceSchema schema, List<Predicate> hints) {
    var request = Extensions.PlanFileReads.newBuilder().setSchema(SchemaCodec.encode(schema));
    ArrowSchemaCodec.beside(schema).ifPresent(request::setArrowSchema);
    hints.forEach(hint -> request.addPredicatesJson(PredicateJson.encode(hint)));
    return channel.call(
        CallRequestCompanion.newBuilder().setPlanFileReads(request),
        reply -> reply.getPlanFileReads().getState());
  }

  @Override
  public ByteString planFileWrites(SourceSchema schema) {
    var request = Extensions.PlanFileWrites.newBuilder().setSchema(SchemaCodec.encode(schema));
    ArrowSchemaCodec.beside(schema).ifPresent(request::setArrowSchema);
    return channel.call(
        CallRequestCompanion.newBuilder().setPlanFileWrites(request),
        reply -> reply.getPlanFileWrites().getState());
  }

  private Optional<SourceSchema> decode(Messages.InferSchemaReply answer, Reply reply) {
    SourceSchema schema =
        channel.has(Extension.EXTENSION_ARROW_TYPES) && reply.companion().hasArrowSchema()
            ? ArrowSchemaCodec.decode(reply.companion().getArrowSchema())
            : SchemaCodec.decode(answer.getSchema());
    return schema.columns().isEmpty() ? Optional.empty() : Optional.of(schema);
  }

  private static Metric decode(Extensions.Metric declared) {
    Metric.Unit unit =
        switch (declared.getUnit()) {
          case METRIC_UNIT_BYTES -> Metric.Unit.BYTES;
          case METRIC_UNIT_NANOSECONDS -> Metric.Unit.NANOSECONDS;
          case METRIC_UNIT_COUNT, UNRECOGNIZED -> Metric.Unit.COUNT;
        };
    Metric.Scope scope =
        switch (declared.getScope()) {
          case METRIC_SCOPE_READS -> Metric.Scope.READS;
          case METRIC_SCOPE_WRITES -> Metric.Scope.WRITES;
          case METRIC_SCOPE_ALL, UNRECOGNIZED -> Metric.Scope.ALL;
        };
    String name = declared.getName();
    return new Metric(
        name, declared.getDescription().isEmpty() ? name : declared.getDescription(), unit, scope);
  }
}
