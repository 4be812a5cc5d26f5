package dev.nativesource.internal.task;

import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Answers {@code is_interrupted} for the tasks of this copy of the SDK. Thread-safe. */
public final class Tasks {
  /**
   * Each copy of the SDK in a process counts up from its own random point, far above Spark's ids.
   * So ids are unique with no state between class loaders, and a range check tells who issued one.
   */
  private static final long FIRST_ID = (1L << 62) + (new SecureRandom().nextLong() >>> 3);

  private static final int REMEMBERED_ENGINE_IDS = 1 << 16;

  private static final AtomicLong NEXT_ID = new AtomicLong(FIRST_ID);

  /** One Spark task may hold several handles at once. The lists are immutable. */
  private static final Map<Long, List<Task>> LIVE = new ConcurrentHashMap<>();

  /** The latest of the ids that an engine chose, oldest first. Guarded by itself. */
  private static final Set<Long> ENGINE_IDS = new LinkedHashSet<>();

  private Tasks() {}

  public static boolean isInterrupted(long id) {
    List<Task> tasks = LIVE.get(id);
    if (tasks == null) {
      synchronized (ENGINE_IDS) {
        return issued(id) || ENGINE_IDS.contains(id);
      }
    }
    boolean interrupted = tasks.stream().allMatch(Task::isCancelled);
    if (interrupted) {
      tasks.forEach(Task::markReported);
    }
    return interrupted;
  }

  static long issueId() {
    return NEXT_ID.getAndIncrement();
  }

  static void add(Task task) {
    LIVE.merge(
        task.id(),
        List.of(task),
        (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
    if (!issued(task.id())) {
      synchronized (ENGINE_IDS) {
        if (ENGINE_IDS.add(task.id()) && ENGINE_IDS.size() > REMEMBERED_ENGINE_IDS) {
          ENGINE_IDS.remove(ENGINE_IDS.iterator().next());
        }
      }
    }
  }

  static void remove(Task task) {
    LIVE.computeIfPresent(
        task.id(),
        (id, tasks) -> {
          List<Task> others = tasks.stream().filter(other -> !other.equals(task)).toList();
          return others.isEmpty() ? null : others;
        });
  }

  private static boolean issued(long id) {
    return id >= FIRST_ID && id < NEXT_ID.get();
  }
}
