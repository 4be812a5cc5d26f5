package dev.nativesource.worker.process;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A child JVM that can load native libraries. Thread-safe, and no method is disturbed by an
 * interrupt. The caller closes it, or else it ends with this process.
 *
 * <p>Its main class hands over to {@link Parent#serve}, which gets the other end of each channel
 * that {@link #connect} returns. What it prints is logged, and never mixes with those channels.
 */
public final class WorkerJvm implements AutoCloseable {
  private static final long CONNECT_SECONDS = 60;
  private static final long EXIT_SECONDS = 10;

  private static final List<String> FLAGS =
      List.of(
          "--enable-native-access=ALL-UNNAMED",
          "--add-opens=java.base/java.nio=ALL-UNNAMED",
          "-Dsun.misc.unsafe.memory.access=allow",
          "-Dio.netty.jfr.enabled=false",
          "-Dslf4j.internal.verbosity=ERROR",
          // A shaded jar has the application's logging, which would open its files a second time.
          "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
          "-Xlog:disable",
          // Its data is off the heap, and libraries expect the stack of a native thread.
          "-XX:+UseSerialGC",
          "-Xms32m",
          "-Xmn16m",
          "-Xss8m",
          // No tool can attach to it, and it leaves no file behind, however it ends.
          "-XX:+DisableAttachMechanism",
          "-XX:-UsePerfData",
          "-XX:-CreateCoredumpOnCrash",
          "-XX:ErrorFile=/dev/null",
          "-XX:ErrorLogTimeout=5");

  /** These are meant for the parent, and may hold an agent that opens a port. */
  private static final List<String> INHERITED_FLAGS =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private final Process process;
  private final Output output;
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private final ReentrantLock inviting = new ReentrantLock();

  /** Carries invitations. The system closes it when this process ends, and the child sees that. */
  private volatile @Nullable SocketChannel lifeline;

  private WorkerJvm(Process process) {
    this.process = process;
    output = new Output(process);
    Daemons.start("exit-" + process.pid(), this::watch);
  }

  /** Throws a {@link Fault} with the cure unless the isolation's JDK can run a worker. */
  public static void checkJdk(Isolation isolation) {
    Jdk.launcher(isolation);
  }

  /** Starts a main class, with its own jar and this JVM's jars of the SDK and of Arrow. */
  public static WorkerJvm start(Isolation isolation, String mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Jdk.launcher(isolation).toString());
    command.addAll(FLAGS);
    // Below Java 22, these say where JNA may unpack its own library.
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("jna."))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    command.addAll(List.of("-cp", ClassPath.of(mainClass), mainClass));
    command.addAll(arguments);
    var builder = new ProcessBuilder(command).redirectErrorStream(true);
    INHERITED_FLAGS.forEach(builder.environment()::remove);
    try {
      return new WorkerJvm(builder.start());
    } catch (IOException e) {
      throw new Fault(ErrorCode.JVM_MISCONFIGURED, "no worker can start: " + e.getMessage(), e);
    }
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /**
   * Returns a new blocking channel to the child, which the caller owns.
   *
   * @throws IOException if the child has ended or does not answer. See {@link #awaitExit} for why.
   * @throws Fault if this process cannot open a socket. The child lives on.
   */
  public SocketChannel connect() throws IOException {
    var channel = new CompletableFuture<SocketChannel>();
    // An interrupt would close the lifeline, so only a thread of our own may touch it.
    Thread inviter =
        Daemons.start(
            "connect-" + pid(),
            () -> {
              try {
                channel.complete(invite());
              } catch (IOException | RuntimeException | Error e) {
                channel.completeExceptionally(e);
              }
            });
    try {
      CompletableFuture.anyOf(channel, status).orTimeout(CONNECT_SECONDS, TimeUnit.SECONDS).join();
    } catch (CompletionException failedOrLate) {
      // Either way, the channel has the cause.
    }
    inviter.interrupt();
    try {
      return channel.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Fault fault) {
        throw fault;
      }
      throw new IOException("no connection came about: " + e.getCause(), e.getCause());
    }
  }

  private SocketChannel invite() throws IOException {
    inviting.lock();
    try {
      if (lifeline == null) {
        // Standard input ends here, so that a library which reads it takes nothing of ours.
        try (OutputStream input = process.getOutputStream()) {
          lifeline = Invitation.extend(input);
        }
      }
      return Invitation.extend(Channels.newOutputStream(lifeline));
    } finally {
      inviting.unlock();
    }
  }

  /** Gives the child a few seconds to end, and returns whether it has. */
  public boolean endsSoon() {
    return status
        .thenApply(unused -> true)
        .completeOnTimeout(false, EXIT_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  /** Waits for a child that is ending, and kills it if that takes more than a few seconds. */
  public Exit awaitExit() {
    if (!endsSoon()) {
      close();
    }
    return output.toExit(status.getNow(Exit.KILLED));
  }

  /** Kills the child, and waits until it is gone. */
  @Override
  public void close() {
    // Process.destroyForcibly would also discard the last output.
    process.toHandle().destroyForcibly();
    // Even SIGKILL waits for a file system that hangs.
    endsSoon();
  }

  /** {@link Process#onExit} would wait for a free thread of the common pool. */
  private void watch() {
    try {
      status.complete(process.waitFor());
      inviting.lock();
      try {
        if (lifeline != null) {
          lifeline.close();
        }
      } finally {
        inviting.unlock();
      }
    } catch (InterruptedException | IOException e) {
      process.toHandle().destroyForcibly();
      status.complete(Exit.KILLED);
    }
  }
}
