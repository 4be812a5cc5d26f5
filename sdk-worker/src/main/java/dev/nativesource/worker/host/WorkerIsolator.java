package dev.nativesource.worker.host;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Isolator;
import dev.nativesource.worker.process.WorkerJvm;

/** Starts a worker for each load. The API finds it as a service; nothing else needs to name it. */
public final class WorkerIsolator implements Isolator {
  @Override
  public Backend backend(Isolation isolation) {
    WorkerJvm.checkJdk(isolation);
    return (file, host) -> Worker.start(isolation, file, host);
  }
}
