package dev.nativesource.internal.connection;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.driver.Handle;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.driver.TaskHandle;
import dev.nativesource.internal.loading.Libraries;
import dev.nativesource.internal.task.Task;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Guards one handle in a library. Thread-safe: calls take turns, and closing waits for the one in
 * progress. Every fault leaves here as the public exception.
 */
public final class Connection<H extends Handle> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final Cleaner CLEANER = Cleaner.create();

  private final Endpoint endpoint;
  private final H handle;
  private final Resources resources;
  private final Cleaner.Cleanable cleanable;

  private Connection(Endpoint endpoint, H handle, @Nullable Task task) {
    this.endpoint = endpoint;
    this.handle = handle;
    resources = new Resources(handle.kind() + " of " + endpoint.source(), handle, task);
    cleanable = CLEANER.register(this, resources::closeAbandoned);
  }

  /** Opens a data source, whose endpoint then has the secrets that the source names. */
  public static Connection<SourceHandle> open(Endpoint endpoint, SourceDefinition source) {
    SourceHandle handle = endpoint.report("open", () -> planning(endpoint).openSource(source));
    return new Connection<>(
        endpoint.withSecrets(source.options(), handle.secretOptions()), handle, null);
  }

  private static Driver planning(Endpoint endpoint) {
    return endpoint.driver(Libraries.Role.PLANNING, () -> false);
  }

  /** Opens a handle that plans or commits. */
  public static <H extends Handle> Connection<H> open(
      Endpoint endpoint, String action, Function<Driver, H> opening) {
    return endpoint.report(
        action, () -> new Connection<>(endpoint, opening.apply(planning(endpoint)), null));
  }

  /** Opens a handle that works for a task, and ends that task when it closes or fails to open. */
  public static <H extends TaskHandle> Connection<H> open(
      Endpoint endpoint, String action, Task task, Function<Driver, H> opening) {
    Supplier<Connection<H>> connect =
        () -> {
          Driver driver = endpoint.driver(Libraries.Role.TASKS, task::staysCancelled);
          return new Connection<>(endpoint, opening.apply(driver), task);
        };
    try {
      return endpoint.report(action, () -> task.run(connect));
    } catch (RuntimeException | Error e) {
      task.end();
      throw e;
    }
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** Returns the handle. Outside {@link #call}, ask it only what it knows by itself. */
  public H handle() {
    return handle;
  }

  /** Runs work that has the open handle to itself. */
  public <T extends @Nullable Object> T call(String action, Function<H, T> work) {
    resources.lock.lock();
    try {
      checkOpen(action);
      return endpoint.report(action, () -> work.apply(handle));
    } finally {
      resources.lock.unlock();
      Reference.reachabilityFence(this);
    }
  }

  /** Does the same for work without a result. */
  public void run(String action, Consumer<H> work) {
    call(
        action,
        open -> {
          work.accept(open);
          return true;
        });
  }

  /**
   * Makes a commit, and closes the handle unless the library reports that it failed. So a commit
   * that may have gone through cannot be aborted, even if its reply was bad or never came.
   */
  public <T> T finish(String action, Function<H, T> commit) {
    var failed = new AtomicBoolean();
    try {
      return call(
          action,
          open -> {
            try {
              return commit.apply(open);
            } catch (Fault fault) {
              failed.set(fault.isReported());
              throw fault;
            }
          });
    } finally {
      if (!failed.get()) {
        close();
      }
    }
  }

  /** Takes over the handle's stream, to close it first. Call this inside {@link #call}. */
  public BatchStream own(BatchStream stream) {
    resources.stream = stream;
    return stream;
  }

  public boolean isOpen() {
    return !resources.closed;
  }

  public void checkOpen(String action) {
    if (resources.closed) {
      throw endpoint.refuse(ErrorCode.CLOSED, action, "the " + resources.name + " is closed");
    }
  }

  @Override
  public void close() {
    resources.close();
    cleanable.clean();
  }

  /** What must be freed. It does not point back at the connection, so that the cleaner can run. */
  private static final class Resources {
    final ReentrantLock lock = new ReentrantLock();
    final String name;
    final Handle handle;
    final @Nullable Task task;
    @Nullable BatchStream stream;
    volatile boolean closed;

    Resources(String name, Handle handle, @Nullable Task task) {
      this.name = name;
      this.handle = handle;
      this.task = task;
    }

    void closeAbandoned() {
      if (!closed) {
        LOG.warn("A {} was never closed. It is closed now that it is unreachable.", name);
        close();
      }
    }

    void close() {
      lock.lock();
      try {
        if (closed) {
          return;
        }
        closed = true;
        // The task ends first, because a release may wait for threads that poll is_interrupted.
        if (task != null) {
          task.end();
        }
        if (stream != null) {
          stream.close();
        }
        handle.close();
      } finally {
        lock.unlock();
      }
    }
  }
}
