package dev.nativesource.ffm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.junit.jupiter.api.Test;

class NativeTest {
  /** A multiple of every system's page size. */
  private static final long PAGE = 1 << 16;

  private static final int NO_ACCESS = 0;
  private static final int READ_AND_WRITE = 3;

  @Test
  void aStringMayEndWhereReadableMemoryEnds() throws Throwable {
    MethodHandle protect =
        Native.LINKER.downcallHandle(
            Native.LINKER.defaultLookup().find("mprotect").orElseThrow(),
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment pages = arena.allocate(2 * PAGE, PAGE);
      long end = pages.address() + PAGE;
      pages.asSlice(0, PAGE).fill((byte) 'x');
      pages.set(JAVA_BYTE, PAGE - 1, (byte) 0);
      assertThat((int) protect.invokeExact(end, PAGE, NO_ACCESS)).isZero();
      try {
        for (int length = 0; length < 40; length++) {
          assertThat(Native.string(end - 1 - length)).isEqualTo("x".repeat(length));
        }
      } finally {
        assertThat((int) protect.invokeExact(end, PAGE, READ_AND_WRITE)).isZero();
      }
    }
  }
}
