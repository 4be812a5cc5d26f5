package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.spi.Fault;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says what the library is being asked, so that a failure, a crash or a hang has a cause.
 * Thread-safe.
 */
public final class Trace {
  /** Any thread may call it. */
  public interface Listener {
    /** A request begins. If it is a scan, a smaller one may fail in the same way. */
    void request(String text, @Nullable Request scan);

    void enter(String call);

    void leave();

    /** A source has named its secret options. */
    default void secrets(Set<String> names) {}
  }

  private final Listener listener;
  private volatile String request = "";

  public Trace(Listener listener) {
    this.listener = listener;
  }

  public void secrets(Set<String> names) {
    listener.secrets(names);
  }

  public String request() {
    return request;
  }

  public void request(String text) {
    request(text, null);
  }

  public void request(String text, @Nullable Request scan) {
    request = text;
    listener.request(text, scan);
  }

  /** Runs work that enters the library, and names it in any fault. */
  public <T extends @Nullable Object> T call(String name, Supplier<T> work) {
    listener.enter(name);
    try {
      return work.get();
    } catch (Fault fault) {
      throw new Fault(fault.code(), name + ": " + fault.reason(), fault);
    } finally {
      listener.leave();
    }
  }

  public void run(String name, Runnable work) {
    call(
        name,
        () -> {
          work.run();
          return true;
        });
  }
}
