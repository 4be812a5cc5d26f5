package dev.nativesource.internal.decode;

import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The integer layouts of Arrow, at raw addresses. */
enum Integers {
  INT8(1),
  INT16(2),
  INT32(4),
  INT64(8),
  UINT8(1),
  UINT16(2),
  UINT32(4),
  UINT64(8);

  final int width;

  Integers(int width) {
    this.width = width;
  }

  static Integers of(ArrowType.Int type) {
    return valueOf((type.getIsSigned() ? "INT" : "UINT") + type.getBitWidth());
  }

  static Integers signed(int width) {
    return valueOf("INT" + Byte.SIZE * width);
  }

  /** Reads an element of an array. A uint64 past the range of long comes out negative. */
  long get(long address, long index) {
    long at = address + index * width;
    return switch (this) {
      case INT8 -> MemoryUtil.getByte(at);
      case INT16 -> MemoryUtil.getShort(at);
      case INT32 -> MemoryUtil.getInt(at);
      case INT64, UINT64 -> MemoryUtil.getLong(at);
      case UINT8 -> Byte.toUnsignedLong(MemoryUtil.getByte(at));
      case UINT16 -> Short.toUnsignedLong(MemoryUtil.getShort(at));
      case UINT32 -> Integer.toUnsignedLong(MemoryUtil.getInt(at));
    };
  }

  /** Writes the low bits of a value. */
  void put(long address, long value) {
    switch (width) {
      case 1 -> MemoryUtil.putByte(address, (byte) value);
      case 2 -> MemoryUtil.putShort(address, (short) value);
      case 4 -> MemoryUtil.putInt(address, (int) value);
      default -> MemoryUtil.putLong(address, value);
    }
  }

  String format(long value) {
    return this == UINT64 ? Long.toUnsignedString(value) : Long.toString(value);
  }
}
