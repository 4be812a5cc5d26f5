package dev.nativesource.trino.write;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.write.TaskWriterFactory;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.connector.ConnectorOutputTableHandle;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.ConnectorPageSinkId;
import io.trino.spi.connector.ConnectorPageSinkProvider;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorTableCredentials;
import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.Optional;

/** Opens sinks on a worker. */
public final class NativePageSinkProvider implements ConnectorPageSinkProvider {
  private final Catalog catalog;

  public NativePageSinkProvider(Catalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public ConnectorPageSink createPageSink(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorInsertTableHandle handle,
      Optional<ConnectorTableCredentials> credentials,
      ConnectorPageSinkId id) {
    var insert = (NativeInsertHandle) handle;
    return new NativePageSink(
        catalog.definition(insert.table(), session.getIdentity()).source(),
        TaskWriterFactory.fromBytes(((WriterCredentials) credentials.orElseThrow()).factory()),
        insert.types());
  }

  @Override
  public ConnectorPageSink createPageSink(
      ConnectorTransactionHandle transaction,
      ConnectorSession session,
      ConnectorOutputTableHandle handle,
      Optional<ConnectorTableCredentials> credentials,
      ConnectorPageSinkId id) {
    throw new TrinoException(NOT_SUPPORTED, "This connector does not support creating tables");
  }
}
