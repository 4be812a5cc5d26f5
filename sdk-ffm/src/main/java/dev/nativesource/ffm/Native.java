package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Raw addresses, C strings and function pointers. Pointers are longs, as only 64-bit JVMs have FFM.
 */
final class Native {
  static final Linker LINKER = Linker.nativeLinker();

  private static final MemorySegment EVERYTHING = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private Native() {}

  static long getLong(long address) {
    return MemoryUtil.getLong(address);
  }

  /** Returns an element of an array of pointers. */
  static long pointerAt(long array, long index) {
    return getLong(array + index * Long.BYTES);
  }

  /**
   * Reads a C string. {@code MemorySegment.getString} looks for its end eight bytes at a time, and
   * so can touch a page that is not mapped.
   */
  static @Nullable String string(long address) {
    if (address == 0) {
      return null;
    }
    long length = 0;
    while (MemoryUtil.getByte(address + length) != 0) {
      length++;
    }
    return new String(EVERYTHING.asSlice(address, length).toArray(JAVA_BYTE), UTF_8);
  }

  /** Returns a handle that takes the function's address as its first argument. */
  static MethodHandle downcall(FunctionDescriptor descriptor) {
    return LINKER.downcallHandle(descriptor);
  }

  /** Returns a C function that lives as long as the process. The target must never throw. */
  static MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor) {
    return LINKER.upcallStub(target, descriptor, Arena.global());
  }

  static MethodHandle findStatic(MethodHandles.Lookup lookup, String name, MethodType type) {
    try {
      return lookup.findStatic(lookup.lookupClass(), name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(name, e);
    }
  }

  /** A downcall declares Throwable, but throws nothing that is checked. */
  static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException exception
        ? exception
        : new IllegalStateException(thrown);
  }

  /** Returns the fault for a status other than zero. */
  static Fault failure(int status, long text) {
    String message = string(text);
    return new Fault(
        ErrorCode.SOURCE_FAILED,
        message == null || message.isBlank() ? "it failed with status " + status : message);
  }
}
