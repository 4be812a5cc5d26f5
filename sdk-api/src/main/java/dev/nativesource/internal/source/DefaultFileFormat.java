package dev.nativesource.internal.source;

import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.connection.Provenance;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.files.Locations;
import dev.nativesource.internal.filter.LargePredicates;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.read.DefaultFileReaderFactory;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.read.Residual;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.internal.write.DefaultFileWriterFactory;
import dev.nativesource.internal.write.DefaultTaskWriterFactory;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Makes the file format calls on a data source handle.
 *
 * @param require refuses an action unless the source is open and declares a capability
 */
record DefaultFileFormat(
    Connection<SourceHandle> connection, KnownTypes types, BiConsumer<Capability, String> require)
    implements FileFormat {
  @Override
  public boolean isSplittable() {
    return connection.handle().files().splittable();
  }

  @Override
  public String fileExtension() {
    String extension = connection.handle().files().extension();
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
    return connection.handle().files().sparkSettings();
  }

  @Override
  public Optional<SourceSchema> inferSchema(List<Path> files) {
    return infer(files.stream().map(Locations::of).toList());
  }

  @Override
  public Optional<SourceSchema> inferSchemaAt(List<String> locations) {
    return infer(locations.stream().map(Locations::of).toList());
  }

  private Optional<SourceSchema> infer(List<String> files) {
    String action = "infer the schema of files";
    require.accept(Capability.FILE_READ, action);
    Stored.Origin origin = provenance().origin();
    files.forEach(file -> Endpoint.checkReachable(origin, action, file));
    return connection.call(action, source -> source.inferFileSchema(files));
  }

  @Override
  public FileReaderFactory readerFactory(SourceSchema schema, List<Predicate> hints) {
    String action = "read files";
    require.accept(Capability.FILE_READ, action);
    checkSupported(schema, action);
    List<Predicate> offered =
        LargePredicates.summarize(types.pushable(bind(hints, schema, action), schema));
    ByteString state =
        connection.call(action, source -> source.planFileReads(types.forSource(schema), offered));
    boolean takesFilters = connection.handle().capabilities().contains(Capability.RUNTIME_FILTERS);
    return new DefaultFileReaderFactory(
        new ReadPlan(
            provenance(),
            state,
            Residual.keeping(schema, schema.columns().size()),
            ReadPlan.NO_LIMIT,
            takesFilters ? types : null));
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
    checkSupported(schema, action);
    ByteString state =
        connection.call(action, source -> source.planFileWrites(types.forSource(schema)));
    return new DefaultFileWriterFactory(
        new DefaultTaskWriterFactory(provenance(), state, schema, types, Driver.BATCH_EPOCH));
  }

  private Provenance provenance() {
    Provenance source = connection.endpoint().provenance();
    boolean hostFiles = connection.handle().capabilities().contains(Capability.HOST_FILES);
    return new Provenance(
        source.origin().toBuilder().setHostFiles(hostFiles).build(),
        source.fileIO(),
        source.secrets());
  }

  private void checkSupported(SourceSchema schema, String action) {
    Fault.report(connection.endpoint().source(), action, () -> types.checkSupported(schema));
  }
}
