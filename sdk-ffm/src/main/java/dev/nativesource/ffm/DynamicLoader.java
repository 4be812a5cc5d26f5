package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Loads a shared library with local symbols, for good, or says why the system would not. */
final class DynamicLoader {
  private static final int RTLD_NOW = 2;

  /** Linux has local symbols by default, and another meaning for this bit. */
  private static final int RTLD_LOCAL = System.getProperty("os.name").startsWith("Mac") ? 4 : 0;

  private static final MethodHandle DLOPEN =
      Native.downcall(FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_INT));
  private static final MethodHandle DLERROR = Native.downcall(FunctionDescriptor.of(JAVA_LONG));

  private DynamicLoader() {}

  static SymbolLookup open(Path file) {
    ElfHeader.check(file);
    resolveNow(file);
    try {
      return SymbolLookup.libraryLookup(file, Arena.global());
    } catch (IllegalArgumentException e) {
      throw new Fault(ErrorCode.INVALID_LIBRARY, "the system cannot load " + file, e);
    }
  }

  /**
   * The JDK's lookup hides the system's reason for a failure, and binds lazily, so that a missing
   * symbol would end the process at its first use. Windows has no dlopen, and always binds at once.
   */
  private static void resolveNow(Path file) {
    SymbolLookup libc = Native.LINKER.defaultLookup();
    Optional<MemorySegment> dlopen = libc.find("dlopen");
    Optional<MemorySegment> dlerror = libc.find("dlerror");
    if (dlopen.isEmpty() || dlerror.isEmpty()) {
      return;
    }
    String reason;
    try (var arena = Arena.ofConfined()) {
      // Linking a call may itself use the loader and clear its error, so both calls run once
      // before.
      reason = tryOpen(dlopen.get(), dlerror.get(), arena.allocateFrom(file.toString()));
      if (reason == null) {
        return;
      }
      reason = tryOpen(dlopen.get(), dlerror.get(), arena.allocateFrom(file.toString()));
    } catch (Throwable t) {
      throw Native.unchecked(t);
    }
    throw new Fault(ErrorCode.INVALID_LIBRARY, explain(file, String.valueOf(reason)));
  }

  private static @Nullable String tryOpen(
      MemorySegment dlopen, MemorySegment dlerror, MemorySegment path) throws Throwable {
    boolean loaded = (long) DLOPEN.invokeExact(dlopen, path, RTLD_NOW | RTLD_LOCAL) != 0;
    return loaded ? null : String.valueOf(Native.string((long) DLERROR.invokeExact(dlerror)));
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
