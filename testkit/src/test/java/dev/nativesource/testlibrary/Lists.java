package dev.nativesource.testlibrary;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What {@link List} has only from Java 21 on. The contract tests run on 17 too. */
public final class Lists {
  private Lists() {}

  public static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }

  public static <T> List<T> reversed(List<T> list) {
    List<T> copy = new ArrayList<>(list);
    Collections.reverse(copy);
    return copy;
  }
}
