package dev.nativesource.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.spi.Fault;
import java.util.function.Consumer;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/**
 * Raw addresses, C strings and function pointers. Pointers are longs, as Arrow needs a 64-bit JVM.
 *
 * <p>Memory is read and written through Arrow's {@link MemoryUtil}, which compiles to plain loads
 * and stores on every Java. Only calls go through the {@link Linker}.
 */
final class Native {
  private Native() {}

  static long getLong(long address) {
    return MemoryUtil.getLong(address);
  }

  /** Returns an element of an array of pointers. */
  static long pointerAt(long array, long index) {
    return getLong(array + index * Long.BYTES);
  }

  static byte[] bytes(long address, int length) {
    var bytes = new byte[length];
    MemoryUtil.copyFromMemory(address, bytes, 0, length);
    return bytes;
  }

  /** Reads a C string a byte at a time, because the page after its end may not be mapped. */
  static byte[] stringBytes(long address) {
    int length = 0;
    while (MemoryUtil.getByte(address + length) != 0) {
      length = Math.incrementExact(length);
    }
    return bytes(address, length);
  }

  static @Nullable String string(long address) {
    return address == 0 ? null : new String(stringBytes(address), UTF_8);
  }

  /** See {@link Linker} for how C's types map to longs. */
  static long call(long function, long... arguments) {
    return Linker.get().call(function, arguments);
  }

  /** Returns a C function that lives as long as the process. The target must never throw. */
  static long callback(int parameters, Linker.Callback target) {
    return Linker.get().callback(parameters, target);
  }

  /** Like {@link #callback}, for a function that returns {@code void}. */
  static long voidCallback(int parameters, Consumer<long[]> target) {
    return callback(
        parameters,
        arguments -> {
          target.accept(arguments);
          return 0;
        });
  }

  /** Passes on what a callback caught, once C has returned. */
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
