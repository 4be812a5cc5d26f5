/** The generated messages, and a relocated Protocol Buffers runtime. It has no API of its own. */
module dev.nativesource.wire {
  requires java.logging;
  requires jdk.unsupported;

  exports dev.nativesource.internal.protobuf to
      dev.nativesource,
      dev.nativesource.check;
  exports dev.nativesource.internal.wire to
      dev.nativesource,
      dev.nativesource.check;
}
