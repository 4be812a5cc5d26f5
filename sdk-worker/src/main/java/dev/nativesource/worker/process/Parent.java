package dev.nativesource.worker.process;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.List;

/** The parent of a {@link WorkerJvm}, as the child sees it. */
public final class Parent {
  private Parent() {}

  /** What a child does with one channel. An exception ends the whole process. */
  public interface Session {
    void run(SocketChannel channel) throws Exception;
  }

  /**
   * Runs a session on a new thread for each channel that the parent opens. It never returns: when
   * the parent is gone, it ends this process.
   */
  public static void serve(Session session) {
    try {
      ignoreRequestsToEnd();
      InputStream lifeline = Channels.newInputStream(Invitation.accept(System.in).orElseThrow());
      for (int count = 0; ; count++) {
        String name = "session-" + count;
        Invitation.accept(lifeline)
            .ifPresent(channel -> Daemons.start(name, () -> run(session, channel)));
      }
    } catch (EOFException parentIsGone) {
      kill();
    } catch (Throwable t) {
      fail(t);
    }
  }

  private static void run(Session session, SocketChannel channel) {
    try {
      session.run(channel);
      channel.close();
    } catch (Throwable t) {
      fail(t);
    }
  }

  /** The parent reports what is printed here. */
  private static void fail(Throwable failure) {
    try {
      failure.printStackTrace(System.err);
      System.err.println(failure);
    } finally {
      kill();
    }
  }

  /** Even a halt runs a library's exit handlers, and those may wait for a thread that is stuck. */
  private static void kill() {
    try {
      new ProcessBuilder("/bin/sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
          .start()
          .waitFor();
    } catch (IOException | InterruptedException e) {
      System.err.println(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  /**
   * A terminal or a supervisor sends these to the whole process group, and the parent still needs
   * us to abort its writes. The compiler warns of any direct use of these classes.
   */
  private static void ignoreRequestsToEnd() throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    // The programs that a library starts would inherit SIG_IGN, and it could not end them.
    Object ignore =
        Proxy.newProxyInstance(
            Parent.class.getClassLoader(), new Class<?>[] {handler}, (self, method, given) -> null);
    for (String name : List.of("INT", "TERM", "HUP")) {
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), ignore);
    }
  }
}
