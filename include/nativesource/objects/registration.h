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
  Extensions offered{};
  std::string_view file_path{};
  std::string_view arrow_schema{};
  /// Of a data source, a reader or a writer.
  Options options{};
  /// Of a partition reader or a data writer.
  wire::Message state{""};
  TaskContext task{};
  /// Of a partition reader.
  wire::Message runtime_filters{""};

  bool is_task() const {
    return kind == wire::OpenRequest::PartitionReader || kind == wire::OpenRequest::DataWriter;
  }

  /// Of a data source, a reader or a writer.
  wire::Message data_source() const {
    return kind == wire::OpenRequest::DataSource ? object : object.message(wire::Coordinator::DataSource);
  }

  Types types() const { return offered.contains(wire::Extension::ArrowTypes) ? Types::Arrow : Types::Basic; }

  /// Of a reader or a writer.
  EncodedSchema schema() const {
    return {object.bytes(wire::Coordinator::Schema), types() == Types::Arrow ? arrow_schema : ""};
  }

  Conformer::Receiver receiver() const {
    return offered.contains(wire::Extension::Encodings) ? Conformer::Receiver::TakesEncodings
                                                        : Conformer::Receiver::Plain;
  }
};

struct Registration {
  std::string_view name;
  std::span<const Metric> metrics;
  Operations operations;
  std::vector<std::string> (*secret_options)();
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
    using Partition = typename Reader::Partition;
    return std::make_unique<PartitionReaderObject<Reader, Partition>>(
        opening.state, deserialize<Partition>("the partition", opening.object.bytes(wire::Worker::Partition)),
        opening.task, opening.runtime_filters, opening.receiver());
  }
  return nullptr;
}

template <class S>
std::unique_ptr<Object> open_file_range([[maybe_unused]] const Opening& opening) {
  if constexpr (S::operations.file_read && FileRead<S>) {
    return std::make_unique<PartitionReaderObject<FileReaderOf<S>, FileRange>>(
        opening.state, decode_range<S>(opening.object.bytes(wire::Worker::Partition)), opening.task,
        opening.runtime_filters, opening.receiver());
  }
  unsupported(S::name, Capability::FileRead);
}

template <class Factory>
Factory writer_factory(const Opening& opening) {
  return deserialize<Factory>("the writer factory", opening.state.bytes(State::Factory));
}

inline DataWriterRequest data_writer_request(const Opening& opening) {
  const auto& state = opening.state;
  auto write =
      write_request(EncodedSchema::in_state(state), state.int32(State::Mode), state.bytes(State::QueryId));
  const auto epoch = epoch_of(write, opening.object.int64(wire::Worker::EpochId));
  return {std::move(write), epoch, opening.task};
}

template <class S>
std::unique_ptr<Object> open_file_writer([[maybe_unused]] const Opening& opening) {
  if constexpr (S::operations.file_write && FileWrite<S>) {
    using Factory = FileTaskFactory<FileFactoryOf<S>>;
    return std::make_unique<DataWriterObject<Factory>>(
        Factory{writer_factory<FileFactoryOf<S>>(opening), absolute_file<S>(opening.file_path)},
        data_writer_request(opening), Extensions{wire::Extension::FileFormat});
  }
  unsupported(S::name, Capability::FileWrite);
}

template <class S>
constexpr void check_operations() {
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
  static_assert(operations.scan || !operations.exact_filters, "`.exact_filters` needs `.scan`.");
  static_assert(!operations.admission_control ||
                    (operations.micro_batch && requires { requires AdmissionControl<StreamOf<S>>; }),
                "The source declares `.admission_control`, so it needs `.micro_batch` and a Stream with "
                "`limit_range`.");
  static_assert(!operations.file_read || FileRead<S>,
                "The source declares `.file_read`, so it needs `plan_file_reads(const ScanRequest&)`, which "
                "returns a FileReaderFactory.");
  static_assert(!operations.file_write || FileWrite<S>,
                "The source declares `.file_write`, so it needs `plan_file_writes(schema)`, which returns a "
                "FileWriterFactory.");
  static_assert(
      !operations.catalog || Catalog<S>,
      "The source declares `.catalog`, so it needs `tables(const Namespace&)` and `find_table(const "
      "Namespace&, const std::string&)`.");
  static_assert(operations.scan || !(operations.nested_fields || operations.aggregates || operations.top_n ||
                                     operations.partition_attributes),
                "`.nested_fields`, `.aggregates`, `.top_n` and `.partition_attributes` need `.scan`.");
  static_assert(operations.scan || operations.file_read || !operations.runtime_filters,
                "`.runtime_filters` needs `.scan` or `.file_read`.");
  static_assert(
      !operations.nested_fields || FieldPushdown<S>,
      "The source declares `.nested_fields`, so it needs `bool accept_fields(const arrow::Schema&)`.");
  static_assert(!operations.aggregates || AggregatePushdown<S>,
                "The source declares `.aggregates`, so it needs `bool accept_aggregation(const Aggregation&, "
                "const ScanRequest&)`.");
  static_assert(
      !operations.top_n || TopNPushdown<S>,
      "The source declares `.top_n`, so it needs `bool accept_top_n(const TopN&, const ScanRequest&)`.");
}

template <class S>
std::unique_ptr<Object> open_object(const Opening& opening) {
  check_operations<S>();
  constexpr Operations operations = S::operations;
  using Open = wire::OpenRequest;
  initialize<S>();
  const int kind = opening.kind;
  if (kind == Open::DataSource)
    return std::make_unique<DataSourceObject<S>>(opening.options, opening.types());
  const auto operation = static_cast<Capability>(opening.state.int32(State::Operation));
  if (kind == Open::PartitionReader && operation == Capability::FileRead) return open_file_range<S>(opening);
  if (kind == Open::DataWriter && operation == Capability::FileWrite) return open_file_writer<S>(opening);
  if (!opening.file_path.empty()) fail("a file path needs the state of PlanFileWrites");
  if (kind == Open::BatchReader || (kind == Open::PartitionReader && operation != Capability::MicroBatch)) {
    if constexpr (operations.scan && Scan<S>) {
      if (kind == Open::PartitionReader) return open_partition<ScanReaderOf<S>>(opening);
      return std::make_unique<BatchReaderObject<S>>(opening.options, opening.schema(), opening.types());
    }
    unsupported(S::name, Capability::Scan);
  }
  if (kind == Open::StreamReader || kind == Open::PartitionReader) {
    if constexpr (operations.micro_batch && MicroBatch<S>) {
      if (kind == Open::PartitionReader) return open_partition<StreamReaderOf<S>>(opening);
      return std::make_unique<StreamReaderObject<S>>(opening.options, opening.schema());
    }
    unsupported(S::name, Capability::MicroBatch);
  }
  if constexpr ((operations.batch_write || operations.streaming_write) && Write<S>) {
    if (kind == Open::Writer)
      return std::make_unique<WriterObject<S>>(opening.options, opening.schema(), opening.object);
    using Factory = FactoryOf<WriterOf<S>>;
    return std::make_unique<DataWriterObject<Factory>>(writer_factory<Factory>(opening),
                                                       data_writer_request(opening));
  }
  fail("the source '", S::name, "' does not support writes");
}

constexpr bool is_name(std::string_view name) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  return !name.empty() && name.find_first_not_of(letters) == std::string_view::npos;
}

/// Of sources or of metrics.
template <class Named>
constexpr bool have_distinct_names(const Named& all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (equal_without_case(all[i].name, all[j].name)) return false;
    }
  }
  return true;
}

template <class S>
constexpr Registration registration() {
  static_assert(Source<S>,
                "A source needs `static constexpr std::string_view name`, `static constexpr Operations "
                "operations` and a "
                "constructor that takes `const Options&`.");
  if constexpr (Source<S>) {
    static_assert(is_name(S::name), "A source's name has only letters, digits and underscores.");
    static_assert(std::ranges::all_of(metrics_of<S>(), is_name, &Metric::name),
                  "A metric's name has only letters, digits and underscores.");
    static_assert(have_distinct_names(metrics_of<S>()), "Two metrics of a source have the same name.");
    return {S::name, metrics_of<S>(), S::operations, &secret_options_of<S>, &open_object<S>};
  }
  return {};
}

template <class... Sources>
inline constexpr std::array registrations{registration<Sources>()...};

}  // namespace nativesource::detail
