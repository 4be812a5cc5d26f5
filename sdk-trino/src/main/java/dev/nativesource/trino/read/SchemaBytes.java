package dev.nativesource.trino.read;

import dev.nativesource.schema.SourceSchema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;

/** Carries a table's columns to the worker that plans its aggregate. */
final class SchemaBytes {
  private SchemaBytes() {}

  static byte[] of(SourceSchema schema) {
    var bytes = new ByteArrayOutputStream();
    try (var output = new ObjectOutputStream(bytes)) {
      output.writeObject(schema);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static SourceSchema restore(byte[] bytes) {
    try (var input = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
      return (SourceSchema) input.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The coordinator has another build of the plugin", e);
    }
  }
}
