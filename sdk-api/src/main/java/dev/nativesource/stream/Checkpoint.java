package dev.nativesource.stream;

import dev.nativesource.write.Epoch;
import org.jspecify.annotations.Nullable;

/**
 * How far a follower has come. Everything up to {@code start} is in the sink.
 *
 * @param epoch the epoch that comes next
 * @param end the end of that epoch's range, once it is chosen
 */
record Checkpoint(Epoch epoch, Offset start, @Nullable Offset end) {}
