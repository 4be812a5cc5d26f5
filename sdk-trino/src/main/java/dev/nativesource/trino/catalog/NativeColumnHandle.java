package dev.nativesource.trino.catalog;

import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;

/** A column, under the name that its source gives it. */
public record NativeColumnHandle(String name, Type type) implements ColumnHandle {
  @Override
  public String toString() {
    return name;
  }
}
