/** Loads native data sources into this process. It has no API of its own. */
module dev.nativesource.ffm {
  requires static org.jspecify;
  requires com.sun.jna;
  requires dev.nativesource;
  requires org.slf4j;

  exports dev.nativesource.ffm to
      dev.nativesource.check;

  provides dev.nativesource.spi.Backend with
      dev.nativesource.ffm.FfmBackend;
}
