package dev.nativesource.ffm.linker;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.util.Arrays;

/** The linker from Java 22 on, over the JDK's foreign function API. */
final class FfmLinker implements Linker {
  private static final java.lang.foreign.Linker JDK = java.lang.foreign.Linker.nativeLinker();
  private static final FunctionDescriptor WORDS = words();

  /**
   * One handle serves every function, since each takes milliseconds to link. The caller owns the
   * arguments' registers and stack slots, so a function never sees those that it does not declare.
   */
  private static final MethodHandle CALL = JDK.downcallHandle(WORDS);

  @Override
  public Symbols system() {
    return symbols(JDK.defaultLookup());
  }

  @Override
  public Symbols load(Path file) {
    try {
      return symbols(SymbolLookup.libraryLookup(file, Arena.global()));
    } catch (IllegalArgumentException e) {
      throw new UnsatisfiedLinkError(e.getMessage());
    }
  }

  private static Symbols symbols(SymbolLookup lookup) {
    return name -> lookup.find(name).orElse(MemorySegment.NULL).address();
  }

  @Override
  public long call(long function, long... arguments) {
    if (arguments.length > MAX_ARGUMENTS) {
      throw new IllegalArgumentException(arguments.length + " arguments are too many");
    }
    long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try {
      return (long)
          CALL.invokeExact(
              MemorySegment.ofAddress(function), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable t) {
      throw new AssertionError("a downcall throws nothing that is checked", t);
    }
  }

  /** One shape serves every callback too. What C did not pass is read, and dropped. */
  @Override
  public long callback(int parameters, Callback target) {
    Callback trimming = arguments -> target.call(Arrays.copyOf(arguments, parameters));
    try {
      MethodHandle body =
          MethodHandles.lookup()
              .findVirtual(Callback.class, "call", MethodType.methodType(long.class, long[].class))
              .bindTo(trimming)
              .asCollector(long[].class, MAX_ARGUMENTS);
      return JDK.upcallStub(body, WORDS, Arena.global()).address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Callback has no call", e);
    }
  }

  private static FunctionDescriptor words() {
    var layouts = new MemoryLayout[MAX_ARGUMENTS];
    Arrays.fill(layouts, JAVA_LONG);
    return FunctionDescriptor.of(JAVA_LONG, layouts);
  }
}
