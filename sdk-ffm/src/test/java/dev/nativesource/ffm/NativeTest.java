package dev.nativesource.ffm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.ffm.linker.Linker;
import org.apache.arrow.memory.util.MemoryUtil;
import org.junit.jupiter.api.Test;

class NativeTest {
  /** A multiple of every system's page size. */
  private static final long PAGE = 1 << 16;

  private static final int NO_ACCESS = 0;
  private static final int READ_AND_WRITE = 3;

  @Test
  void aStringMayEndWhereReadableMemoryEnds() {
    long protect = Linker.get().system().find("mprotect");
    try (var pages = new Allocation(MemoryUtil.allocateMemory(3 * PAGE))) {
      long end = (pages.address() + 2 * PAGE) & -PAGE;
      MemoryUtil.setMemory(end - PAGE, PAGE, (byte) 'x');
      MemoryUtil.putByte(end - 1, (byte) 0);
      assertThat((int) Native.call(protect, end, PAGE, NO_ACCESS)).isZero();
      try {
        for (int length = 0; length < 40; length++) {
          assertThat(Native.string(end - 1 - length)).isEqualTo("x".repeat(length));
        }
      } finally {
        assertThat((int) Native.call(protect, end, PAGE, READ_AND_WRITE)).isZero();
      }
    }
  }
}
