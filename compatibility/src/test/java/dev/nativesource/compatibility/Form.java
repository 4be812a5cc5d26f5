package dev.nativesource.compatibility;

import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** The two ways in which {@link StateRecorder} stores a value. */
enum Form {
  BYTES,
  JAVA_SERIALIZATION;

  /** Takes the path of the value's files without their extensions. */
  @SuppressWarnings("unchecked")
  <T> T load(Path value, Function<byte[], T> fromBytes) throws Exception {
    return this == BYTES
        ? fromBytes.apply(Files.readAllBytes(Path.of(value + ".bin")))
        : (T) deserialize(value);
  }

  static Object deserialize(Path value) throws Exception {
    try (var in = new ObjectInputStream(Files.newInputStream(Path.of(value + ".ser")))) {
      return in.readObject();
    }
  }
}
