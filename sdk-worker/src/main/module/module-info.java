/** Runs native data sources in processes of their own. It has no API of its own. */
module dev.nativesource.worker {
  requires static org.jspecify;
  requires dev.nativesource;
  requires flatbuffers.java;
  requires org.apache.arrow.format;
  requires org.slf4j;

  exports dev.nativesource.worker.process to
      dev.nativesource.check;

  provides dev.nativesource.internal.loading.Isolator with
      dev.nativesource.worker.host.WorkerIsolator;
}
