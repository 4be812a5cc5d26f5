package dev.nativesource.ffm;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * One piece of malloc memory that holds a tree of exported structs, and all that they point at.
 *
 * <p>A library may move a child out of its parent and release the two apart, on any thread and at
 * any time. So the block starts with a count of its unreleased structs, and it belongs to no
 * allocator.
 */
final class ExportBlock {
  /** How many blocks libraries hold. */
  static final AtomicLong LIVE = new AtomicLong();

  private static final int ALIGNMENT = 64;

  /** Where the fields of one kind of struct are. */
  enum Kind {
    SCHEMA(
        CStructs.ArrowSchema.SIZE,
        CStructs.ArrowSchema.N_CHILDREN,
        CStructs.ArrowSchema.CHILDREN,
        CStructs.ArrowSchema.RELEASE),
    ARRAY(
        CStructs.ArrowArray.SIZE,
        CStructs.ArrowArray.N_CHILDREN,
        CStructs.ArrowArray.CHILDREN,
        CStructs.ArrowArray.RELEASE);

    final int size;
    final int childCount;
    final int children;
    final int release;
    final int privateData;

    Kind(int size, int childCount, int children, int release) {
      this.size = size;
      this.childCount = childCount;
      this.children = children;
      this.release = release;
      privateData = release + Long.BYTES;
    }
  }

  private static final long RELEASE_SCHEMA = releaseCallback(Kind.SCHEMA);
  private static final long RELEASE_ARRAY = releaseCallback(Kind.ARRAY);

  private final Kind kind;
  private final long start;
  private long next;

  /** The size is the sum of {@link #structBytes} and {@link #padded} over what will be put in. */
  ExportBlock(Kind kind, long bytes) {
    this.kind = kind;
    start = MemoryUtil.allocateMemory(bytes + 2 * ALIGNMENT);
    MemoryUtil.putLong(start, 0);
    next = padded(start + Long.BYTES);
    LIVE.incrementAndGet();
  }

  static long padded(long bytes) {
    return (bytes + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** Returns the room that {@link #fill} needs. */
  static long structBytes(Kind kind, int children) {
    return padded((long) children * (Long.BYTES + kind.size));
  }

  long allocate(long bytes) {
    long address = next;
    next += padded(bytes);
    return address;
  }

  /** Clears a struct, gives it its release callback, and makes room for its children. */
  void fill(long struct, int children) {
    MemoryUtil.setMemory(struct, kind.size, (byte) 0);
    MemoryUtil.putLong(struct + kind.release, kind == Kind.SCHEMA ? RELEASE_SCHEMA : RELEASE_ARRAY);
    MemoryUtil.putLong(struct + kind.privateData, start);
    MemoryUtil.putLong(start, Native.getLong(start) + 1);
    long pointers = allocate(structBytes(kind, children));
    MemoryUtil.putLong(struct + kind.childCount, children);
    MemoryUtil.putLong(struct + kind.children, pointers);
    for (long i = 0; i < children; i++) {
      MemoryUtil.putLong(
          pointers + i * Long.BYTES, pointers + (long) children * Long.BYTES + i * kind.size);
    }
  }

  long child(long struct, int index) {
    return Native.pointerAt(Native.getLong(struct + kind.children), index);
  }

  private static long releaseCallback(Kind kind) {
    return Native.voidCallback(1, arguments -> release(kind, arguments[0]));
  }

  private static void release(Kind kind, long struct) {
    long block = Native.getLong(struct + kind.privateData);
    long released = markReleased(kind, struct);
    if (released > 0 && countDown(block, released) == 0) {
      MemoryUtil.freeMemory(block);
      LIVE.decrementAndGet();
    }
  }

  /** Returns how many structs of a block remain. */
  private static synchronized long countDown(long block, long released) {
    long remaining = Native.getLong(block) - released;
    MemoryUtil.putLong(block, remaining);
    return remaining;
  }

  /** Returns how many structs of a tree were still in it. */
  private static long markReleased(Kind kind, long struct) {
    if (Native.getLong(struct + kind.release) == 0) {
      return 0;
    }
    MemoryUtil.putLong(struct + kind.release, 0);
    long count = 1;
    for (long i = Native.getLong(struct + kind.childCount) - 1; i >= 0; i--) {
      count += markReleased(kind, Native.pointerAt(Native.getLong(struct + kind.children), i));
    }
    return count;
  }
}
