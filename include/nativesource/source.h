// What every source has: a name, a constructor and a list of operations.
#pragma once

#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string_view>
#include <type_traits>

#include "nativesource/options.h"

namespace nativesource {

/// Something that a host may ask of a source. Up to Truncate, the numbers are those of the contract.
enum class Capability : std::uint8_t {
  Scan = 1,
  MicroBatch,
  BatchWrite,
  StreamingWrite,
  Truncate,
  ExactFilters,
  AdmissionControl,
  FileRead,
  FileWrite,
  Catalog,
  NestedFields,
  Aggregates,
  TopN,
  RuntimeFilters,
  PartitionAttributes
};

/// What a source implements, such as `Operations{.scan = true}`.
struct Operations {
  bool scan = false;
  bool micro_batch = false;
  bool batch_write = false;
  bool streaming_write = false;
  /// Whether a write may replace the existing data.
  bool truncate = false;
  /// Asks the host to trust each PredicateUse::Complete. It then skips its own check, may prune the
  /// predicate's columns, and may push a limit with it.
  bool exact_filters = false;
  /// Whether the host may limit the rows of each micro-batch.
  bool admission_control = false;
  /// Reads and writes of files that the host names.
  bool file_read = false;
  bool file_write = false;
  /// Whether requests may have Arrow's types and field metadata, and predicates the literals of those
  /// types. A host may still ask for the basic form of a column, or for a user's own type.
  bool arrow_types = false;
  /// Whether the source opens its files through `files()`, and so takes locations such as `s3a://bucket/a`.
  bool host_files = false;
  /// Whether the source lists tables.
  bool catalog = false;
  /// Whether a scan is offered structs without some fields, aggregates, and an order with a limit.
  bool nested_fields = false;
  bool aggregates = false;
  bool top_n = false;
  /// Whether the readers of scans and files get filters that arrive after planning.
  bool runtime_filters = false;
  /// Whether the host gets the layout of a scan's plan.
  bool partition_attributes = false;
};

/// A value that can travel to another process: an empty struct, or whatever nlohmann/json converts both
/// ways. For a struct, NLOHMANN_DEFINE_TYPE_INTRUSIVE is enough.
template <class T>
concept Serializable = (std::is_empty_v<T> && std::default_initializable<T>) ||
                       requires(const T& value, const nlohmann::json& json) {
                         nlohmann::json(value);
                         json.template get<T>();
                       };

/// A source with its options. The host makes an instance to ask for the schema and another for each
/// scan, stream or write, so the constructor should be cheap. Calls on one instance never overlap, but
/// they may come from different threads.
///
/// These members are optional, and must not be overloads or templates:
///
///     // What the source's tasks may count, with `TaskContext::counter`.
///     static constexpr std::array metrics{Metric::count("pages_read", "pages read")};
///     // The keys of the options that are secrets. Hosts store factories, partitions, offsets and commit
///     // messages, so keep the values out of those. A task gets them from `TaskContext::secrets`.
///     static constexpr std::array secret_options{"password"};
///     // Runs once in each process, before anything else of the source. If it throws, every use of the
///     // source in that process fails with its error.
///     static void init();
///     // The columns, or null if the user must give them.
///     std::shared_ptr<arrow::Schema> schema();
///     // Lets an instance withdraw an operation that `operations` declares.
///     bool supports(Capability);
template <class S>
concept Source = std::constructible_from<S, const Options&> && requires {
  { S::name } -> std::convertible_to<std::string_view>;
  { S::operations } -> std::convertible_to<Operations>;
};

}  // namespace nativesource
