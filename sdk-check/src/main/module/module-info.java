/** Finds where a native data source breaks the contract. */
module dev.nativesource.check {
  requires transitive dev.nativesource;
  requires static org.jspecify;
  requires dev.nativesource.ffm;
  requires dev.nativesource.wire;
  requires dev.nativesource.worker;

  exports dev.nativesource.check;
}
