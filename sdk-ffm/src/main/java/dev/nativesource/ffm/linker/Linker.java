package dev.nativesource.ffm.linker;

import java.nio.file.Path;

/**
 * Loads shared libraries, calls C functions, and makes C functions of Java code. Thread-safe. What
 * it loads or makes lives until the process ends.
 *
 * <p>Every argument and result is a {@code long}. The 64-bit calling conventions give each integer
 * and each pointer a register or a stack slot of its own, so no function needs a signature. The
 * upper bits of a narrower value are undefined: cast a C {@code int} to {@code int}, and ignore the
 * result of a {@code void} function. Floating point, structs by value and C's variadic functions
 * are not supported.
 */
public interface Linker {
  /** Apple's convention packs narrow values on the stack, which it uses from the ninth on. */
  int MAX_ARGUMENTS = 8;

  /** The flags for {@code dlopen}: bind each symbol at once, and show none to other libraries. */
  int RTLD_NOW_AND_LOCAL = System.getProperty("os.name").startsWith("Mac") ? 2 | 4 : 2;

  /** Returns the linker for this JVM, or throws a {@code Fault} with the cure. */
  static Linker get() {
    return Linkers.CHOSEN.get();
  }

  /** Returns the symbols of the C library. */
  Symbols system();

  /**
   * Loads a library, without adding its symbols to those of the process.
   *
   * @throws UnsatisfiedLinkError if the system cannot load it
   */
  Symbols load(Path file);

  /** Calls the function at an address, with at most {@link #MAX_ARGUMENTS} arguments. */
  long call(long function, long... arguments);

  /** Returns the address of a new C function, which any thread may call. */
  long callback(int parameters, Callback target);

  /** What a library exports. */
  interface Symbols {
    /** Returns the address of a function or a variable, or zero if there is none. */
    long find(String name);
  }

  /** The body of a C function. */
  interface Callback {
    /** Must never throw, because an exception cannot pass through C's frames. */
    long call(long[] arguments);
  }
}
