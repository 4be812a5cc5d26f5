package dev.nativesource.trino.write;

import dev.nativesource.trino.catalog.TableId;
import io.trino.spi.connector.ConnectorInsertTableHandle;
import io.trino.spi.type.Type;
import java.util.List;

/** One insert. Trino shows it in query JSON, so the library's state is in the credentials. */
public record NativeInsertHandle(TableId table, List<Type> types)
    implements ConnectorInsertTableHandle {

  public NativeInsertHandle {
    types = List.copyOf(types);
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
