package dev.nativesource.worker.host;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.internal.loading.Isolator;
import dev.nativesource.spi.Backend;
import dev.nativesource.worker.process.WorkerJvm;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;

/** Starts a worker for each load. The API finds it as a service; nothing else needs to name it. */
public final class WorkerIsolator implements Isolator {
  @Override
  public Backend backend(Isolation isolation) {
    WorkerJvm.checkJdk(isolation);
    return new Backend() {
      @Override
      public Library load(Path file, Host host) {
        return load(file, host, () -> false);
      }

      @Override
      public Library load(Path file, Host host, BooleanSupplier cancelled) {
        return Worker.start(isolation, file, host, cancelled);
      }
    };
  }
}
