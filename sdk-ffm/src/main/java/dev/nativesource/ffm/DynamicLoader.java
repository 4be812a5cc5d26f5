package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.LibraryHeader;
import java.nio.file.Path;

/** Loads a shared library with local symbols, for good, or says why the system would not. */
final class DynamicLoader {
  private DynamicLoader() {}

  static Linker.Symbols open(Path file) {
    Linker linker = Linker.get();
    LibraryHeader.checkLoadable(file);
    resolveNow(file, linker.system());
    try {
      return linker.load(file);
    } catch (UnsatisfiedLinkError e) {
      throw new Fault(ErrorCode.INVALID_LIBRARY, "the system cannot load " + file, e);
    }
  }

  /**
   * The JDK's lookup hides the system's reason for a failure, and binds lazily, so that a missing
   * symbol would end the process at its first use. JNA's goes on to try other files. Windows has no
   * dlopen, and always binds at once.
   */
  private static void resolveNow(Path file, Linker.Symbols libc) {
    long dlopen = libc.find("dlopen");
    long dlerror = libc.find("dlerror");
    if (dlopen == 0 || dlerror == 0) {
      return;
    }
    try (var path = Allocation.ofString(file.toString())) {
      if (Native.call(dlopen, path.address(), Linker.RTLD_NOW_AND_LOCAL) != 0) {
        return;
      }
      // The JVM may use the loader, and so clear its error, while it links a first call.
      Native.call(dlerror);
      Native.call(dlopen, path.address(), Linker.RTLD_NOW_AND_LOCAL);
      String reason = String.valueOf(Native.string(Native.call(dlerror)));
      throw new Fault(ErrorCode.INVALID_LIBRARY, explain(file, reason));
    }
  }

  private static String explain(Path file, String reason) {
    String cure;
    if (reason.contains("failed to map segment")) {
      cure = "Its directory may be mounted noexec: move it to one that is not";
    } else if (reason.contains("cannot open shared object")
        || reason.contains("Library not loaded")) {
      cure = "Install that dependency, or add its directory to LD_LIBRARY_PATH";
    } else if (reason.contains("undefined symbol") || reason.contains("not found")) {
      cure = "Build it against the dependencies that this machine has";
    } else {
      cure = "Use a shared library that was built for this platform";
    }
    return "the system cannot load " + file + ": " + reason + ". " + cure;
  }
}
