package dev.nativesource.internal.check.run;

import dev.nativesource.check.Result;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.check.suite.CheckRunner;
import dev.nativesource.internal.check.suite.Target;
import dev.nativesource.internal.loading.LibraryOutput;
import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Fault;
import dev.nativesource.worker.process.Daemons;
import dev.nativesource.worker.process.Exit;
import dev.nativesource.worker.process.WorkerJvm;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs checks in a worker JVM, which it starts when it needs one. A crash or a hang becomes the
 * failure of the check that was running. Not thread-safe.
 */
public final class WorkerCheckRunner implements CheckRunner {
  /** By name, because this JVM may be too old for the classes that it uses. */
  private static final String MAIN_CLASS = "dev.nativesource.internal.check.run.WorkerMain";

  private static final long POLL_MILLISECONDS = 100;

  private final Target target;
  private final Isolation isolation;
  private final Duration timeout;
  private final SecretOptions secrets;

  /** The log of a worker's output hides these while something refers to them. */
  private final List<Secrets> hidden = new CopyOnWriteArrayList<>();

  private @Nullable WorkerJvm worker;

  public WorkerCheckRunner(Target target, Isolation isolation, Duration timeout) {
    this.target = target;
    this.isolation = isolation;
    this.timeout = timeout;
    secrets = new SecretOptions(target.options(), target.scratch());
  }

  @Override
  public Outcome perform(Job job) {
    boolean fresh = worker == null;
    WorkerJvm jvm = worker == null ? WorkerJvm.start(isolation, MAIN_CLASS, List.of()) : worker;
    worker = jvm;
    var watch = new JobMonitor(this::hide);
    boolean connected = false;
    try (SocketChannel channel = jvm.connect()) {
      connected = true;
      var outcome = new FutureTask<>(() -> watch.follow(channel, target, job));
      Daemons.start("check-" + jvm.pid(), outcome);
      while (!watch.isStuck(timeout)) {
        try {
          return outcome.get(POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
        } catch (TimeoutException stillWorking) {
          // Look at the watch again.
        }
      }
      String detail =
          "it hung %s, for more than %s s"
              .formatted(
                  watch.place(),
                  BigDecimal.valueOf(timeout.toMillis(), 3).stripTrailingZeros().toPlainString());
      close();
      return Outcome.of(job.check(), Result.Status.FAILED, detail, secrets.redact(watch.request()));
    } catch (IOException | ExecutionException lost) {
      worker = null;
      Exit exit = jvm.awaitExit();
      if (fresh && !connected) {
        throw new Fault(
            ErrorCode.JVM_MISCONFIGURED,
            "its worker " + exit.summary() + " before it was ready" + exit.lastOutput(),
            lost);
      }
      String detail =
          "it crashed "
              + watch.place()
              + ": the worker "
              + exit.summary()
              + secrets.redact(exit.lastOutput());
      return new Outcome(
          new Result(job.check(), Result.Status.FAILED, detail, secrets.redact(watch.request())),
          null,
          watch.scan());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Fault(ErrorCode.CANCELLED, "the thread was interrupted", e);
    }
  }

  private void hide(Set<String> names) {
    secrets.learn(names);
    hidden.addAll(secrets.all());
    hidden.forEach(LibraryOutput::hide);
  }

  @Override
  public void close() {
    if (worker != null) {
      worker.close();
      worker = null;
    }
  }
}
