package dev.nativesource.internal.connection;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.io.FileIO;
import dev.nativesource.secret.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where a partition or a factory comes from. Only the origin is ever stored.
 *
 * @param fileIO the planner's files
 * @param secrets the planner's, and none once this has been restored
 */
public record Provenance(Stored.Origin origin, FileIO fileIO, Secrets secrets) {
  public static Provenance restored(Stored.Origin origin) {
    return new Provenance(origin, FileIO.standard(), Secrets.NONE);
  }

  public String source() {
    return origin.getSource();
  }

  /** Returns the secrets that the planner had, with newer values where the caller has them. */
  Secrets secretsWith(Secrets given) {
    Map<String, String> values = new HashMap<>();
    for (String name : origin.getSecretOptionsList()) {
      String value = given.reveal().getOrDefault(name, secrets.reveal().get(name));
      if (value == null) {
        throw NativeSourceException.of(
            ErrorCode.INVALID_ARGUMENT,
            source(),
            "open a task",
            "its secret option %s is never stored, and was not supplied again. Pass it to Discovery.withSecrets"
                .formatted(Names.quote(List.of(name))),
            null);
      }
      values.put(name, value);
    }
    return values.equals(secrets.reveal()) ? secrets : Secrets.of(values);
  }
}
