package dev.nativesource.internal.messages;

import dev.nativesource.TaskContext;
import dev.nativesource.internal.driver.DataWriterHandle;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.WriterHandle;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.io.FileIO;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Backend;
import dev.nativesource.write.WriteMode;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens handles with {@code spark_ds_open}.
 *
 * @param sparkVersion empty outside Spark
 * @param cancelled whether a worker may end the calls of these handles by force
 * @param secrets what partition readers and data writers get
 */
public record MessageDriver(
    Backend.Library library,
    String sparkVersion,
    BooleanSupplier cancelled,
    Exchange exchange,
    FileIO fileIO,
    Secrets secrets)
    implements Driver {
  private static final int PROTOCOL_VERSION = 1;

  /** Returns the partition that stands for some bytes at an absolute path or a location. */
  public static ByteString fileRange(String file, long start, long length) {
    return Extensions.FileRange.newBuilder()
        .setPath(file)
        .setStart(start)
        .setLength(length)
        .build()
        .toByteString();
  }

  @Override
  public MessageSourceHandle openSource(SourceDefinition source) {
    return new MessageSourceHandle(open(OpenRequest.newBuilder().setDataSource(encode(source))));
  }

  @Override
  public MessageScanHandle openScan(SourceDefinition source, SourceSchema schema) {
    var reader =
        Messages.BatchReader.newBuilder()
            .setDataSource(encode(source))
            .setSchema(SchemaCodec.encode(schema));
    return new MessageScanHandle(
        open(OpenRequest.newBuilder().setBatchReader(reader), companion(schema)),
        !schema.isBasic());
  }

  @Override
  public MessageStreamHandle openStream(SourceDefinition source, SourceSchema schema) {
    var reader =
        Messages.StreamReader.newBuilder()
            .setDataSource(encode(source))
            .setSchema(SchemaCodec.encode(schema));
    return new MessageStreamHandle(
        open(OpenRequest.newBuilder().setStreamReader(reader), companion(schema)));
  }

  @Override
  public WriterHandle openWriter(
      SourceDefinition source,
      SourceSchema schema,
      WriteMode mode,
      List<String> partitionBy,
      @Nullable String queryId) {
    var writer =
        Messages.Writer.newBuilder()
            .setDataSource(encode(source))
            .setSchema(SchemaCodec.encode(schema))
            .setMode(
                switch (mode) {
                  case APPEND -> Messages.WriteMode.WRITE_MODE_APPEND;
                  case TRUNCATE -> Messages.WriteMode.WRITE_MODE_TRUNCATE;
                })
            .setQueryId(Objects.requireNonNullElse(queryId, ""));
    return new MessageWriterHandle(
        open(
            OpenRequest.newBuilder().setWriter(writer),
            companion(schema).addAllPartitionColumns(partitionBy)));
  }

  /** The library has the schema in its state. */
  @Override
  public MessagePartitionHandle openPartition(
      TaskContext task,
      ByteString state,
      SourceSchema schema,
      ByteString partition,
      int threads,
      List<RuntimeFilter> filters) {
    var reader =
        Messages.PartitionReader.newBuilder()
            .setTask(encode(task))
            .setReaderState(state)
            .setPartition(partition);
    var companion = OpenRequestCompanion.newBuilder().putAllSecrets(secrets.reveal());
    if (!filters.isEmpty()) {
      companion.setRuntimeFilters(PushdownCodec.encode(filters));
    }
    if (threads > 1) {
      companion.setThreads(threads);
    }
    return new MessagePartitionHandle(
        open(OpenRequest.newBuilder().setPartitionReader(reader), companion));
  }

  /** The library has the schema in its state. */
  @Override
  public DataWriterHandle openDataWriter(
      TaskContext task,
      ByteString state,
      SourceSchema schema,
      long epochId,
      @Nullable String file) {
    var writer =
        Messages.DataWriter.newBuilder()
            .setTask(encode(task))
            .setWriterState(state)
            .setEpochId(epochId);
    var companion = OpenRequestCompanion.newBuilder().putAllSecrets(secrets.reveal());
    if (file != null) {
      companion.setFilePath(file);
    }
    return new MessageDataWriterHandle(
        open(OpenRequest.newBuilder().setDataWriter(writer), companion));
  }

  /** Opens whatever a request names, also nothing. */
  public Channel open(OpenRequest.Builder request) {
    return open(request, OpenRequestCompanion.newBuilder());
  }

  private OpenRequestCompanion.Builder companion(SourceSchema schema) {
    var companion = OpenRequestCompanion.newBuilder();
    if (exchange.extensions().contains(Extensions.Extension.EXTENSION_ARROW_TYPES_VALUE)) {
      ArrowSchemaCodec.beside(schema).ifPresent(companion::setArrowSchema);
    }
    return companion;
  }

  private Channel open(OpenRequest.Builder request, OpenRequestCompanion.Builder companion) {
    request.setProtocolVersion(PROTOCOL_VERSION).setSparkVersion(sparkVersion);
    companion.addAllExtensionsValue(exchange.extensions());
    HandleFiles files = HandleFiles.open(library, fileIO, cancelled);
    try {
      if (exchange.extensions().contains(Extensions.Extension.EXTENSION_HOST_FILES_VALUE)) {
        companion.setHostFiles(
            Extensions.HostFiles.newBuilder()
                .setFunction(library.fileFunction())
                .setContext(files.context));
      }
      if (request.hasDataWriter()) {
        files.writes(companion.getFilePath());
      }
      byte[] bytes =
          exchange.encode(request.build()).concat(companion.build().toByteString()).toByteArray();
      OpenRequest.ObjectCase object = request.getObjectCase();
      return exchange.enter(
          Exchange.Step.OPEN,
          object,
          () ->
              new Channel(
                  library,
                  exchange,
                  object,
                  files,
                  files.during(
                      HandleFiles.Purpose.WORK, () -> library.open(bytes, files::isCancelled))));
    } catch (RuntimeException | Error e) {
      files.close();
      throw e;
    }
  }

  private static Messages.DataSource encode(SourceDefinition source) {
    return Messages.DataSource.newBuilder()
        .setName(source.name())
        .putAllOptions(source.options())
        .build();
  }

  private static Messages.TaskContext encode(TaskContext task) {
    return Messages.TaskContext.newBuilder()
        .setStageId(task.stageId())
        .setStageAttemptNumber(task.stageAttemptNumber())
        .setPartitionId(task.partitionId())
        .setAttemptNumber(task.attemptNumber())
        .setTaskAttemptId(task.taskAttemptId().orElseThrow())
        .build();
  }
}
