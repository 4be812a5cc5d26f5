package dev.nativesource.internal.read;

import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.internal.messages.SchemaCodec;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.io.FileIO;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the partitions of one plan share. Immutable. */
public final class ReadPlan {
  public static final long NO_LIMIT = Long.MAX_VALUE;

  final Stored.Origin origin;

  /** The planner's files, which are never stored. */
  final FileIO fileIO;

  final ByteString readerState;

  /** The columns that the library sends. */
  final SourceSchema batchSchema;

  /** The columns to return, as positions in a batch. */
  final List<Integer> output;

  final SourceSchema outputSchema;

  /** The columns that {@link #rowFilter} takes, as positions in a batch. */
  final List<Integer> filterInput;

  final @Nullable RowFilter rowFilter;
  final long limit;
  private final List<Predicate> filter;
  private volatile @Nullable StoredPlan stored;

  public ReadPlan(
      Stored.Origin origin,
      FileIO fileIO,
      ByteString readerState,
      SourceSchema batchSchema,
      List<Integer> output,
      List<Predicate> filter,
      long limit) {
    this.origin = origin;
    this.fileIO = fileIO;
    this.readerState = readerState;
    this.batchSchema = batchSchema;
    this.output = output;
    this.filter = filter;
    this.limit = limit;
    outputSchema = project(batchSchema, output);
    Set<String> names =
        filter.stream()
            .flatMap(predicate -> predicate.columns().stream())
            .collect(Collectors.toSet());
    List<Column> columns = batchSchema.columns();
    filterInput =
        IntStream.range(0, columns.size())
            .filter(i -> names.contains(columns.get(i).name()))
            .boxed()
            .toList();
    rowFilter =
        filter.isEmpty() ? null : RowFilter.compile(filter, project(batchSchema, filterInput));
  }

  public static SourceSchema project(SourceSchema schema, List<Integer> positions) {
    return new SourceSchema(positions.stream().map(schema.columns()::get).toList());
  }

  public List<DefaultPartition> partitions(List<ByteString> parts) {
    return IntStream.range(0, parts.size())
        .mapToObj(i -> new DefaultPartition(this, i, parts.get(i)))
        .toList();
  }

  static ReadPlan fromMessage(Stored.Partition message) {
    return new ReadPlan(
        message.getOrigin(),
        FileIO.standard(),
        message.getReaderState(),
        SchemaCodec.fromBytes(message.getBatchSchema(), !message.getArrowSchema()),
        message.getOutputList(),
        message.getFilterJsonList().stream().map(PredicateJson::decode).toList(),
        message.getLimit());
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
    return Stored.Partition.newBuilder()
        .setOrigin(origin)
        .setReaderState(readerState)
        .setBatchSchema(SchemaCodec.toBytes(batchSchema))
        .setArrowSchema(!batchSchema.isBasic())
        .addAllOutput(output)
        .addAllFilterJson(filter.stream().map(PredicateJson::encode).toList())
        .setLimit(limit)
        .build();
  }
}
