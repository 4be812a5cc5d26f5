// Planning a stream.
#pragma once

#include <concepts>
#include <cstdint>

#include "nativesource/read.h"

namespace nativesource {

/// Offsets, and the partitions between two of them. A range excludes its start, includes its end, and
/// holds the same rows each time it is planned.
///
/// Hosts compare offsets as text, so an offset must not hold an unordered container. A restarted stream
/// is asked for its latest offset before it learns where the host stopped.
///
/// One member is optional:
///
///     // The host will not ask again for rows up to this offset.
///     void commit(const Offset& end);
template <class T>
concept Stream = Serializable<typename T::Offset> && requires(T& stream, const typename T::Offset& offset) {
  { stream.initial_offset() } -> std::convertible_to<typename T::Offset>;
  { stream.latest_offset() } -> std::convertible_to<typename T::Offset>;
  { stream.plan(offset, offset) } -> ReadPlan;
};

/// A stream whose micro-batches a host can hold to a number of rows. `limit_range(start, end, max_rows)`
/// gives the last offset up to `end` that has at most `max_rows` rows after `start`. If there is none, it
/// gives the first one after `start`, so that the stream always advances. `max_rows` is at least 1.
template <class T>
concept AdmissionControl =
    Stream<T> && requires(T& stream, const typename T::Offset& offset, std::int64_t max_rows) {
      { stream.limit_range(offset, offset, max_rows) } -> std::convertible_to<typename T::Offset>;
    };

/// A source that can be read in micro-batches. The source and the request outlive the stream.
template <class S>
concept MicroBatch = requires(S& source, const ScanRequest& request) {
  { source.stream(request) } -> Stream;
};

}  // namespace nativesource
