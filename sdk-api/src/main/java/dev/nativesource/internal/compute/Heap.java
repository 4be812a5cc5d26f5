package dev.nativesource.internal.compute;

import java.util.Arrays;

/** Sorts the first few of many longs, without boxing them. */
final class Heap {
  /** Compares two longs. */
  interface Order {
    int compare(long left, long right);
  }

  private Heap() {}

  /**
   * Returns the first {@code limit} of the first {@code count} items in order, and spoils those.
   */
  static long[] sortFirst(long[] items, int count, long limit, Order order) {
    int size = (int) Math.min(count, limit);
    for (int parent = size / 2 - 1; parent >= 0; parent--) {
      sink(items, size, parent, items[parent], order);
    }
    // From the end, since input that is sorted the other way would replace the root each time.
    for (int i = count - 1; i >= size; i--) {
      if (order.compare(items[i], items[0]) < 0) {
        sink(items, size, 0, items[i], order);
      }
    }
    for (int last = size - 1; last > 0; last--) {
      long displaced = items[last];
      items[last] = items[0];
      sink(items, last, 0, displaced, order);
    }
    return Arrays.copyOf(items, size);
  }

  /** Puts an item at or below a node of a heap whose root is its greatest item. */
  private static void sink(long[] heap, int size, int node, long item, Order order) {
    int at = node;
    while (at < size / 2) {
      int child = 2 * at + 1;
      if (child + 1 < size && order.compare(heap[child + 1], heap[child]) > 0) {
        child++;
      }
      if (order.compare(heap[child], item) <= 0) {
        break;
      }
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = item;
  }
}
