package dev.nativesource.internal.read;

import dev.nativesource.internal.connection.Provenance;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.messages.SchemaCodec;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the partitions of one plan share. Immutable. */
public final class ReadPlan {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  final Provenance provenance;
  final ByteString readerState;
  final Residual residual;
  final long limit;

  /** The types that the library knows, or null if it must get no runtime filters. */
  final @Nullable KnownTypes filterTypes;

  private volatile @Nullable StoredPlan stored;

  public ReadPlan(
      Provenance provenance,
      ByteString readerState,
      Residual residual,
      long limit,
      @Nullable KnownTypes filterTypes) {
    this.provenance = provenance;
    this.readerState = readerState;
    this.residual = residual;
    this.limit = limit;
    this.filterTypes = filterTypes;
  }

  public static SourceSchema project(SourceSchema schema, List<Integer> positions) {
    return new SourceSchema(positions.stream().map(schema.columns()::get).toList());
  }

  public List<DefaultPartition> partitions(List<ByteString> parts) {
    return IntStream.range(0, parts.size())
        .mapToObj(i -> new DefaultPartition(this, i, parts.get(i)))
        .toList();
  }

  /** Returns what the library may be told of some runtime filters. */
  List<RuntimeFilter> offered(List<RuntimeFilter> filters) {
    return filterTypes == null || filters.isEmpty()
        ? List.of()
        : new RuntimeFilters(filters, residual.input).offered(filterTypes);
  }

  static ReadPlan fromMessage(Stored.Partition message) {
    SourceSchema sent = SchemaCodec.fromBytes(message.getBatchSchema(), !message.getArrowSchema());
    return new ReadPlan(
        Provenance.restored(message.getOrigin()),
        message.getReaderState(),
        new Residual(
            sent,
            message.getOutputList(),
            message.getOutputSchema().isEmpty()
                ? project(sent, message.getOutputList())
                : SchemaCodec.fromBytes(message.getOutputSchema(), !message.getArrowOutputSchema()),
            message.getFilterJsonList().stream().map(PredicateJson::decode).toList()),
        message.getLimit(),
        switch (message.getRuntimeFilters()) {
          case RUNTIME_FILTERS_BASIC_TYPES -> KnownTypes.BASIC;
          case RUNTIME_FILTERS_ARROW_TYPES -> KnownTypes.ARROW;
          case RUNTIME_FILTERS_NONE, UNRECOGNIZED -> null;
        });
  }

  StoredPlan stored() {
    StoredPlan result = stored;
    if (result == null) {
      result = new StoredPlan(toMessage());
      stored = result;
    }
    return result;
  }

  Stored.Partition toMessage() {
    var message =
        Stored.Partition.newBuilder()
            .setOrigin(provenance.origin())
            .setReaderState(readerState)
            .setBatchSchema(SchemaCodec.toBytes(residual.input))
            .setArrowSchema(!residual.input.isBasic())
            .addAllOutput(residual.output)
            .addAllFilterJson(residual.filter.stream().map(PredicateJson::encode).toList())
            .setLimit(limit);
    if (residual.prunesFields()) {
      message
          .setOutputSchema(SchemaCodec.toBytes(residual.outputSchema))
          .setArrowOutputSchema(!residual.outputSchema.isBasic());
    }
    if (filterTypes != null) {
      message.setRuntimeFilters(
          filterTypes == KnownTypes.ARROW
              ? Stored.RuntimeFilters.RUNTIME_FILTERS_ARROW_TYPES
              : Stored.RuntimeFilters.RUNTIME_FILTERS_BASIC_TYPES);
    }
    return message.build();
  }

  /** Returns whether a stored plan has secrets, pruned fields or runtime filters. */
  static boolean isExtended(Stored.Partition plan) {
    return plan.getOrigin().getSecretOptionsCount() > 0
        || !plan.getOutputSchema().isEmpty()
        || plan.getRuntimeFilters() != Stored.RuntimeFilters.RUNTIME_FILTERS_NONE;
  }
}
