package dev.nativesource.internal.check.run;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.check.host.Trace;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.suite.CheckRunner;
import dev.nativesource.internal.check.suite.LocalCheckRunner;
import dev.nativesource.internal.check.suite.Target;
import dev.nativesource.worker.process.Parent;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The main class of a worker that runs checks. Its supervisor sends one job at a time. */
public final class WorkerMain implements Trace.Listener {
  private @Nullable CheckRunner runner;
  private @Nullable ObjectOutputStream out;

  private WorkerMain() {}

  public static void main(String[] arguments) {
    Parent.serve(new WorkerMain()::serve);
  }

  private void serve(SocketChannel channel) throws IOException, ClassNotFoundException {
    ObjectInputStream in = Event.input(channel);
    var target = (Target) in.readObject();
    var job = (CheckRunner.Job) in.readObject();
    CheckRunner.Outcome outcome = begin(target, channel).perform(job);
    send(Event.OUTCOME, stream -> stream.writeObject(outcome));
  }

  private synchronized CheckRunner begin(Target target, SocketChannel channel) throws IOException {
    out = Event.output(channel);
    if (runner == null) {
      runner = new LocalCheckRunner(target, this);
    }
    return runner;
  }

  @Override
  public void request(String text, @Nullable Request scan) {
    send(
        Event.REQUEST,
        stream -> {
          stream.writeObject(text);
          stream.writeObject(scan);
          // Both streams would otherwise remember every object.
          stream.reset();
        });
  }

  @Override
  public void enter(String call) {
    send(Event.ENTER, stream -> stream.writeUTF(call));
  }

  @Override
  public void leave() {
    send(Event.LEAVE, stream -> {});
  }

  @Override
  public void secrets(Set<String> names) {
    send(Event.SECRETS, stream -> stream.writeObject(names.toArray(String[]::new)));
  }

  private interface Data {
    void writeTo(ObjectOutputStream stream) throws IOException;
  }

  /** Nothing is held back, because the next instruction may be the process's last. */
  private synchronized void send(int tag, Data data) {
    ObjectOutputStream stream = requireNonNull(out);
    try {
      stream.writeByte(tag);
      data.writeTo(stream);
      stream.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
