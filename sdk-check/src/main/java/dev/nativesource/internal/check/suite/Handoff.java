package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.protobuf.ByteString;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;

/** The half of a check that another process runs. The supervisor passes it on as bytes. */
interface Handoff extends Serializable {
  /** Returns what the whole check has covered. */
  String resume(SourceUnderTest subject);

  default ByteString toBytes() {
    ByteString.Output bytes = ByteString.newOutput();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(this);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteString();
  }

  static Handoff fromBytes(ByteString bytes) {
    try (var in = new ObjectInputStream(bytes.newInput())) {
      return (Handoff) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("A handoff is damaged", e);
    }
  }
}
