package dev.nativesource.trino.write;

import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.UUID;

/** One insert. Trino shows it in query JSON, so the library's state is in the credentials. */
public record NativeInsertHandle(UUID id, String table, List<Type> types)
    implements ConnectorInsertTableHandle {

  public NativeInsertHandle {
    types = List.copyOf(types);
  }

  @Override
  public String toString() {
    return table;
  }
}
