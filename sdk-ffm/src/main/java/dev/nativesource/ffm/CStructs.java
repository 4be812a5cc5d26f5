package dev.nativesource.ffm;

/** The layouts of Arrow's C structs, as offsets in bytes, and their callbacks. */
final class CStructs {
  private CStructs() {}

  /** Calls a struct's release callback, unless it was released or moved. */
  static void release(long struct, int releaseOffset) {
    long callback = Native.getLong(struct + releaseOffset);
    if (callback != 0) {
      Native.call(callback, struct);
    }
  }

  static final class ArrowSchema {
    static final int FORMAT = 0;
    static final int NAME = 8;
    static final int METADATA = 16;
    static final int FLAGS = 24;
    static final int N_CHILDREN = 32;
    static final int CHILDREN = 40;
    static final int DICTIONARY = 48;
    static final int RELEASE = 56;
    static final int SIZE = 72;

    static final long FLAG_NULLABLE = 2;

    private ArrowSchema() {}
  }

  static final class ArrowArray {
    static final int LENGTH = 0;
    static final int NULL_COUNT = 8;
    static final int OFFSET = 16;
    static final int N_BUFFERS = 24;
    static final int N_CHILDREN = 32;
    static final int BUFFERS = 40;
    static final int CHILDREN = 48;
    static final int DICTIONARY = 56;
    static final int RELEASE = 64;
    static final int SIZE = 80;

    private ArrowArray() {}
  }

  static final class ArrowArrayStream {
    static final int GET_SCHEMA = 0;
    static final int GET_NEXT = 8;
    static final int GET_LAST_ERROR = 16;
    static final int RELEASE = 24;
    static final int PRIVATE_DATA = 32;
    static final int SIZE = 40;

    private ArrowArrayStream() {}
  }
}
