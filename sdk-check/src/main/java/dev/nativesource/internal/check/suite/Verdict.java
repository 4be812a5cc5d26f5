package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.Budget;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Sample;

/** Judges what a library sends for one scan. */
interface Verdict {
  /** The rows of the sample need not come first, so a scan may read this many times as much. */
  int SAMPLES = 4;

  /** Reads the scan, and throws a {@link Fault} for what is wrong with it. */
  void read(HostExchange host);

  /** Returns whether the read went far enough to tell. */
  boolean isDecided();

  /** Returns whether the library took over any of the work. */
  boolean hasClaim();

  /** Chooses the verdict for a scan that has been planned. */
  interface Judge {
    Verdict of(Sample sample, Request request, Planner.Answer answer, Budget budget);
  }
}
