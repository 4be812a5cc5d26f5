package dev.nativesource.internal.check.run;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.suite.CheckRunner;
import dev.nativesource.internal.check.suite.Target;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows one job in a worker, so as to know what that was doing if it is lost. Thread-safe. */
final class JobMonitor {
  /** Between calls the worker runs only our code, which a library can still have wrecked. */
  private static final Duration BETWEEN_CALLS = Duration.ofMinutes(2);

  private final Consumer<Set<String>> secrets;
  private String request = "";
  private @Nullable Request scan;
  private String call = "";
  private int callsInProgress;
  private long lastEvent = System.nanoTime();

  /** Takes a listener for the names of secret options. */
  JobMonitor(Consumer<Set<String>> secrets) {
    this.secrets = secrets;
  }

  /** Sends a job, and reads events until its outcome. */
  CheckRunner.Outcome follow(SocketChannel channel, Target target, CheckRunner.Job job)
      throws IOException, ClassNotFoundException {
    ObjectOutputStream out = Event.output(channel);
    out.writeObject(target);
    out.writeObject(job);
    out.flush();
    ObjectInputStream in = Event.input(channel);
    while (true) {
      switch (in.readByte()) {
        case Event.REQUEST -> begin((String) in.readObject(), (Request) in.readObject());
        case Event.ENTER -> enter(in.readUTF());
        case Event.LEAVE -> leave();
        case Event.SECRETS -> secrets.accept(Set.of((String[]) in.readObject()));
        case Event.OUTCOME -> {
          return (CheckRunner.Outcome) in.readObject();
        }
        default -> throw new IOException("the worker's channel is corrupt");
      }
    }
  }

  private synchronized void begin(String request, @Nullable Request scan) {
    this.request = request;
    this.scan = scan;
    lastEvent = System.nanoTime();
  }

  private synchronized void enter(String call) {
    this.call = call;
    callsInProgress++;
    lastEvent = System.nanoTime();
  }

  private synchronized void leave() {
    callsInProgress--;
    lastEvent = System.nanoTime();
  }

  synchronized String request() {
    return request;
  }

  synchronized @Nullable Request scan() {
    return scan;
  }

  /** Returns where the worker is, such as "during get_next". */
  synchronized String place() {
    return call.isEmpty() ? "before any call" : (callsInProgress > 0 ? "during " : "after ") + call;
  }

  synchronized boolean isStuck(Duration timeout) {
    Duration silence = Duration.ofNanos(System.nanoTime() - lastEvent);
    return silence.compareTo(timeout) > 0
        && (callsInProgress > 0 || silence.compareTo(BETWEEN_CALLS) > 0);
  }
}
