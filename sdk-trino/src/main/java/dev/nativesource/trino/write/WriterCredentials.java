package dev.nativesource.trino.write;

import io.trino.spi.connector.ConnectorTableCredentials;

/**
 * The bytes of a task writer factory, which may hold options that are no secrets. Trino sends
 * credentials to workers and shows them to nobody.
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares credentials.
public record WriterCredentials(byte[] factory) implements ConnectorTableCredentials {
  @Override
  public String toString() {
    return "WriterCredentials";
  }
}
