/** The typed API of native data sources. */
module dev.nativesource {
  requires transitive org.apache.arrow.memory.core;
  requires transitive org.apache.arrow.vector;
  requires static org.jspecify;
  requires com.fasterxml.jackson.core;
  requires com.fasterxml.jackson.databind;
  requires dev.nativesource.wire;
  requires org.slf4j;

  exports dev.nativesource;
  exports dev.nativesource.discovery;
  exports dev.nativesource.error;
  exports dev.nativesource.file;
  exports dev.nativesource.io;
  exports dev.nativesource.metric;
  exports dev.nativesource.predicate;
  exports dev.nativesource.scan;
  exports dev.nativesource.schema;
  exports dev.nativesource.secret;
  exports dev.nativesource.stream;
  exports dev.nativesource.value;
  exports dev.nativesource.write;
  exports dev.nativesource.spi to
      dev.nativesource.check,
      dev.nativesource.ffm,
      dev.nativesource.worker;
  exports dev.nativesource.internal.loading to
      dev.nativesource.check,
      dev.nativesource.worker;
  exports dev.nativesource.internal.compute to
      dev.nativesource.check;
  exports dev.nativesource.internal.decode to
      dev.nativesource.check;
  exports dev.nativesource.internal.driver to
      dev.nativesource.check;
  exports dev.nativesource.internal.filter to
      dev.nativesource.check;
  exports dev.nativesource.internal.messages to
      dev.nativesource.check;
  exports dev.nativesource.internal.packaging to
      dev.nativesource.check;
  exports dev.nativesource.internal.read to
      dev.nativesource.check;
  exports dev.nativesource.internal.scan to
      dev.nativesource.check;
  exports dev.nativesource.internal.task to
      dev.nativesource.check;
  exports dev.nativesource.internal.value to
      dev.nativesource.check;
  exports dev.nativesource.internal.write to
      dev.nativesource.check;

  uses dev.nativesource.internal.entry.Implementation;
  uses dev.nativesource.internal.loading.Isolator;
  uses dev.nativesource.spi.Backend;
  uses java.nio.file.spi.FileSystemProvider;

  provides dev.nativesource.internal.entry.Implementation with
      dev.nativesource.internal.source.DefaultImplementation;
}
