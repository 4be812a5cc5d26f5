package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;

/** The in-process backend. The API finds it as a service; nothing else needs to name it. */
public final class FfmBackend implements Backend {
  @Override
  public Library load(Path file, Host host) {
    try {
      // The first restricted call. Were it in a class initializer, a denial would break that class.
      var _ = MemorySegment.NULL.reinterpret(0);
    } catch (IllegalCallerException e) {
      Module module = FfmBackend.class.getModule();
      throw new Fault(
          ErrorCode.JVM_MISCONFIGURED,
          "native access is denied. Start Java with --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    }
    return NativeLibrary.bind(
        file, DynamicLoader.open(file), HostStruct.create(host), StrictChecks.LENIENT);
  }

  @Override
  public void flushEachLine() {
    SymbolLookup libc = Native.LINKER.defaultLookup();
    // The second name is that of macOS and the BSDs.
    MemorySegment stdout = libc.find("stdout").or(() -> libc.find("__stdoutp")).orElseThrow();
    try {
      Native.downcall(FunctionDescriptor.ofVoid(JAVA_LONG))
          .invokeExact(libc.find("setlinebuf").orElseThrow(), Native.getLong(stdout.address()));
    } catch (Throwable t) {
      throw Native.unchecked(t);
    }
  }
}
