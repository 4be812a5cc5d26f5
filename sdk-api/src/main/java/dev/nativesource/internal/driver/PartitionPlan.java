package dev.nativesource.internal.driver;

import dev.nativesource.internal.protobuf.ByteString;
import java.util.List;

/** A library's own bytes: those that all partitions of a read share, and those of each. */
public record PartitionPlan(ByteString state, List<ByteString> partitions, ClaimedLayout layout) {}
