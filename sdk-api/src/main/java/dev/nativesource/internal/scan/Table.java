package dev.nativesource.internal.scan;

import static java.util.stream.Collectors.joining;

import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.driver.SchemaLimits;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.StreamHandle;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A source with the schema to read it in. Immutable. */
public final class Table {
  private static final int AMBIGUOUS = -1;
  private static final int NAMES_IN_MESSAGE = 20;

  private final Endpoint endpoint;
  private final SourceDefinition source;
  private final Set<Capability> capabilities;
  private final BiConsumer<Capability, String> require;
  private final KnownTypes types;
  private final SourceSchema schema;
  private final SourceSchema supported;
  private final Map<String, Integer> positions = new HashMap<>();

  /** {@code require} refuses an action unless the source is open and declares a capability. */
  public Table(
      Endpoint endpoint,
      SourceDefinition source,
      SourceSchema schema,
      Set<Capability> capabilities,
      BiConsumer<Capability, String> require) {
    this.endpoint = endpoint;
    this.source = source;
    this.schema = Fault.report(endpoint.source(), "scan", () -> SchemaLimits.check(schema));
    this.capabilities = capabilities;
    this.require = require;
    types = KnownTypes.of(capabilities);
    List<Column> columns = new ArrayList<>();
    for (Column column : schema.columns()) {
      positions.merge(column.name(), columns.size(), (first, second) -> AMBIGUOUS);
      if (types.supports(column)) {
        columns.add(column);
      }
    }
    supported = new SourceSchema(columns);
  }

  Endpoint endpoint() {
    return endpoint;
  }

  /** Returns every column, unsupported ones included. */
  SourceSchema schema() {
    return schema;
  }

  /** Returns the columns that readers are opened with. Positions count these. */
  SourceSchema supported() {
    return supported;
  }

  /** Returns the bound predicates that the library may be offered. */
  List<Predicate> pushable(List<Predicate> filter) {
    return types.pushable(filter, schema);
  }

  /**
   * Returns those of some columns that the library compares as the host does.
   *
   * @param role what they are, for the fault if the library has named an unknown one
   */
  List<ColumnReference> comparable(List<ColumnReference> columns, String role) {
    try {
      return types.comparable(columns, supported);
    } catch (IllegalArgumentException e) {
      throw Fault.violation(role + " is not in the schema. " + e.getMessage());
    }
  }

  KnownTypes types() {
    return types;
  }

  boolean declares(Capability capability) {
    return capabilities.contains(capability);
  }

  /** Returns the table of an aggregation's results, for which no reader is ever opened. */
  Table withSchema(SourceSchema results) {
    return new Table(endpoint, source, results, capabilities, require);
  }

  /** Checks a request against the columns, and turns what is wrong with it into a refusal. */
  <T> T bind(Supplier<T> binding) {
    try {
      return Fault.report(endpoint.source(), "scan", binding);
    } catch (IllegalArgumentException e) {
      throw endpoint.refuse(ErrorCode.INVALID_ARGUMENT, "scan", String.valueOf(e.getMessage()));
    }
  }

  /** Refuses a column or a field that cannot be read. */
  void checkColumns(List<ColumnReference> columns) {
    columns.forEach(column -> position(column.path().get(0)));
    bind(() -> Projection.reads(supported, columns));
  }

  Connection<ScanHandle> openScan() {
    require.accept(Capability.BATCH_READ, "scan");
    return Connection.open(
        endpoint, "open a reader", it -> it.openScan(source, types.forSource(supported)));
  }

  Connection<StreamHandle> openStream() {
    require.accept(Capability.MICRO_BATCH_READ, "stream");
    return Connection.open(
        endpoint, "open a stream", it -> it.openStream(source, types.forSource(supported)));
  }

  List<Integer> allPositions() {
    if (supported.columns().size() < schema.columns().size()) {
      throw unsupported(
          schema.columns().stream().filter(column -> !types.supports(column)).toList());
    }
    return IntStream.range(0, supported.columns().size()).boxed().toList();
  }

  int position(String name) {
    Integer position = positions.get(name);
    if (position == null) {
      String hint =
          schema.names().stream()
              .filter(name::equalsIgnoreCase)
              .findFirst()
              .map(other -> "Did you mean " + other + "?")
              .orElseGet(() -> "The columns are " + abbreviate(schema.names()));
      throw endpoint()
          .refuse(ErrorCode.INVALID_ARGUMENT, "scan", "there is no column " + name + ". " + hint);
    }
    if (position == AMBIGUOUS) {
      throw endpoint()
          .refuse(
              ErrorCode.INVALID_ARGUMENT,
              "scan",
              "column " + name + " is ambiguous: several have that name");
    }
    if (position == supported.columns().size()
        || !supported.columns().get(position).name().equals(name)) {
      throw unsupported(List.of(schema.columns().get(schema.names().indexOf(name))));
    }
    return position;
  }

  private NativeSourceException unsupported(List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    String reason =
        names.size() == 1
            ? "column %s has an unsupported type%s"
                .formatted(names.get(0), KnownTypes.explain(columns.get(0)))
            : "columns " + abbreviate(names) + " have an unsupported type";
    return endpoint()
        .refuse(ErrorCode.UNSUPPORTED_TYPE, "scan", reason + ". Select only the other columns");
  }

  private static String abbreviate(List<String> names) {
    String listed = names.stream().limit(NAMES_IN_MESSAGE).collect(joining(", "));
    return names.size() > NAMES_IN_MESSAGE
        ? listed + " and " + (names.size() - NAMES_IN_MESSAGE) + " more"
        : listed;
  }
}
