package dev.nativesource.internal.check.suite;

import dev.nativesource.check.Check;
import dev.nativesource.check.Result;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.protobuf.ByteString;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Runs checks on one target, one at a time. */
public interface CheckRunner extends AutoCloseable {
  Outcome perform(Job job);

  @Override
  void close();

  /**
   * A check, or a part of one.
   *
   * @param only the one scan to try, in place of those that the check would make up
   * @param handoff from the outcome of the check's first half
   */
  record Job(Check check, @Nullable Request only, @Nullable ByteString handoff)
      implements Serializable {
    public static Job of(Check check) {
      return new Job(check, null, null);
    }
  }

  /**
   * What came of a job.
   *
   * @param handoff the rest of the check, which needs another process
   * @param fatal the scan during which the process crashed
   */
  record Outcome(Result result, @Nullable ByteString handoff, @Nullable Request fatal)
      implements Serializable {
    public static Outcome of(Check check, Result.Status status, String detail, String request) {
      return new Outcome(new Result(check, status, detail, request), null, null);
    }
  }
}
