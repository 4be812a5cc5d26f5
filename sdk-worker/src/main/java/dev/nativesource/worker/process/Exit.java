package dev.nativesource.worker.process;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a worker ended.
 *
 * @param signal its name, such as {@code SIGSEGV}, or null if the worker exited by itself
 * @param frame the code that crashed, if the JVM could tell
 * @param output the last lines that it printed
 */
public record Exit(
    int status, @Nullable String signal, @Nullable String frame, List<String> output) {
  /** Java reports a signal as a shell does. */
  static final int SIGNALLED = 128;

  static final int KILLED = SIGNALLED + 9;

  /** Continues the sentence "The worker ". */
  public String summary() {
    return (signal == null ? "exited with status " + status : "died of " + signal)
        + (frame == null ? "" : " in " + frame);
  }

  /** Returns a sentence to append to another, or nothing if the worker was silent. */
  public String lastOutput() {
    return output.isEmpty() ? "" : ". Its last output:\n" + String.join("\n", output);
  }
}
