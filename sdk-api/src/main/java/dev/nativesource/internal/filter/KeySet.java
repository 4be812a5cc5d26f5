package dev.nativesource.internal.filter;

import java.util.Arrays;

/** An immutable hash set of longs, with open addressing. */
final class KeySet {
  private static final int MIN_BITS = 10;

  private final long[] slots;
  private final int shift;

  /** Marks a free slot. It is a member, so that no other long has to be reserved. */
  private final long free;

  private final boolean empty;

  KeySet(long[] keys) {
    // At most a quarter full, so that nearly every probe ends at its first slot.
    int bits = Math.max(MIN_BITS, 34 - Integer.numberOfLeadingZeros(keys.length));
    empty = keys.length == 0;
    free = empty ? 0 : keys[0];
    shift = 64 - bits;
    slots = new long[1 << bits];
    Arrays.fill(slots, free);
    for (long key : keys) {
      slots[slotOf(key)] = key;
    }
  }

  /** Returns a bit for each of 64 keys, which is set for the members. */
  long find(long[] keys) {
    long missing = 0;
    for (int i = 0; i < 64; i++) {
      long difference = slots[slotOf(keys[i])] ^ keys[i];
      missing |= ((difference | -difference) >>> 63) << i;
    }
    return empty ? 0 : ~missing;
  }

  /** Returns the slot that holds the key, or else a free one. */
  private int slotOf(long key) {
    // Two rounds, since doubles and round timestamps differ only in patterns that one leaves
    // clustered.
    long mixed = key * 0x9E37_79B9_7F4A_7C15L;
    int slot = (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8_FEB8_6659_FD93L) >>> shift);
    while (slots[slot] != free && slots[slot] != key) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }
}
