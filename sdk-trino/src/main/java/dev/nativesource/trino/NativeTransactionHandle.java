package dev.nativesource.trino;

import io.trino.spi.connector.ConnectorTransactionHandle;
import java.util.UUID;

/** Names a transaction on the coordinator. */
public record NativeTransactionHandle(UUID id) implements ConnectorTransactionHandle {}
