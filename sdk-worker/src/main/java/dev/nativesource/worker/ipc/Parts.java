package dev.nativesource.worker.ipc;

import static java.util.Objects.requireNonNull;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Layout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part is what each slice of an array refers to whole: its dictionary, or the child of a list
 * view. Both travel as dictionary batches, and only when they change. For list views that goes
 * beyond Arrow's format. Parts are numbered depth first, each after those inside it.
 */
final class Parts {
  private Parts() {}

  static @Nullable Layout of(Layout layout) {
    return isListView(layout) ? layout.children().get(0) : layout.dictionary();
  }

  /** Returns the part of an array that has one. */
  static ArrayData of(Layout layout, ArrayData data) {
    return isListView(layout) ? data.child(0) : requireNonNull(data.dictionary());
  }

  /** Returns the children that travel in the same message as their parent. */
  static List<Layout> otherChildren(Layout layout) {
    return isListView(layout) ? List.of() : layout.children();
  }

  private static boolean isListView(Layout layout) {
    return layout.shape() == Layout.Shape.LIST_VIEW;
  }
}
