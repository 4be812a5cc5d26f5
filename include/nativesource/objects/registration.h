// Checking a source's type, and opening the object that a request names.
#pragma once

#include <memory>
#include <mutex>

#include "nativesource/objects/batch_reader.h"
#include "nativesource/objects/data_writer.h"
#include "nativesource/objects/partition_reader.h"
#include "nativesource/objects/stream_reader.h"

namespace nativesource::detail {

/// An OpenRequest, as far as it can be read without knowing the source.
struct Opening {
  /// The number of the object in the OpenRequest, and its fields.
  int kind;
  wire::Message object;
  std::string_view source{};
  Conformer::Receiver receiver = Conformer::Receiver::Plain;
  /// Of a data source, a reader or a writer.
  Options options{};
  /// Of a partition reader or a data writer.
  wire::Message state{""};
  TaskContext task{};
};

struct Registration {
  std::string_view name;
  std::unique_ptr<Object> (*open)(const Opening&);
};

template <class S>
void initialize() {
  if constexpr (requires { &S::init; }) {
    static std::mutex mutex;
    static Once<bool> once;
    const std::scoped_lock lock(mutex);
    once.get([] {
      S::init();
      return true;
    });
  }
}

template <class Reader>
std::unique_ptr<Object> open_partition(const Opening& opening) {
  static_assert(ReaderFactory<Reader>,
                "A reader needs `using Partition = ...;` and `Batches read(const Partition&, const "
                "ReadRequest&)`, and both "
                "it and its Partition must be Serializable: see NLOHMANN_DEFINE_TYPE_INTRUSIVE.");
  if constexpr (ReaderFactory<Reader>) {
    return std::make_unique<PartitionReaderObject<Reader>>(
        opening.state, opening.object.bytes(wire::Worker::Partition), opening.task, opening.receiver);
  }
  return nullptr;
}

template <class S>
std::unique_ptr<Object> open_object(const Opening& opening) {
  constexpr Operations operations = S::operations;
  constexpr bool writes = operations.batch_write || operations.streaming_write;
  static_assert(!operations.scan || Scan<S>,
                "The source declares `.scan`, so it needs `Plan<Reader> plan(const ScanRequest&)`.");
  static_assert(!operations.micro_batch || MicroBatch<S>,
                "The source declares `.micro_batch`, so it needs `stream(const ScanRequest&)`, which returns "
                "a Stream.");
  static_assert(
      !writes || Write<S>,
      "The source declares a write, so it needs `writer(const WriteRequest&)`, which returns a Writer.");
  static_assert(writes || !operations.truncate, "`.truncate` needs `.batch_write` or `.streaming_write`.");

  using Open = wire::OpenRequest;
  initialize<S>();
  const int kind = opening.kind;
  if (kind == Open::DataSource) return std::make_unique<DataSourceObject<S>>(opening.options);
  const bool streaming = opening.state.int32(State::Operation) == static_cast<int>(Capability::MicroBatch);
  if (kind == Open::BatchReader || (kind == Open::PartitionReader && !streaming)) {
    if constexpr (operations.scan && Scan<S>) {
      if (kind == Open::PartitionReader) return open_partition<ScanReaderOf<S>>(opening);
      return std::make_unique<BatchReaderObject<S>>(opening.options,
                                                    opening.object.bytes(wire::Coordinator::Schema));
    }
    unsupported(S::name, Capability::Scan);
  }
  if (kind == Open::StreamReader || kind == Open::PartitionReader) {
    if constexpr (operations.micro_batch && MicroBatch<S>) {
      if (kind == Open::PartitionReader) return open_partition<StreamReaderOf<S>>(opening);
      return std::make_unique<StreamReaderObject<S>>(opening.options,
                                                     opening.object.bytes(wire::Coordinator::Schema));
    }
    unsupported(S::name, Capability::MicroBatch);
  }
  if constexpr (writes && Write<S>) {
    if (kind == Open::Writer) return std::make_unique<WriterObject<S>>(opening.options, opening.object);
    return std::make_unique<DataWriterObject<FactoryOf<WriterOf<S>>>>(
        opening.state, opening.object.int64(wire::Worker::EpochId), opening.task);
  }
  fail("the source '", S::name, "' does not support writes");
}

template <class S>
constexpr Registration registration() {
  static_assert(Source<S>,
                "A source needs `static constexpr std::string_view name`, `static constexpr Operations "
                "operations` and a "
                "constructor that takes `const Options&`.");
  if constexpr (Source<S>) {
    constexpr std::string_view name = S::name;
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    static_assert(!name.empty() && name.find_first_not_of(letters) == std::string_view::npos,
                  "A source's name has only letters, digits and underscores.");
    return {name, &open_object<S>};
  }
  return {};
}

template <std::size_t Count>
constexpr bool have_distinct_names(const std::array<Registration, Count>& sources) {
  for (std::size_t i = 0; i < Count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (equal_without_case(sources[i].name, sources[j].name)) return false;
    }
  }
  return true;
}

template <class... Sources>
inline constexpr std::array registrations{registration<Sources>()...};

}  // namespace nativesource::detail
