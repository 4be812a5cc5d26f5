// Reading one partition.
#pragma once

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "nativesource/layout.h"
#include "nativesource/predicate/expression.h"
#include "nativesource/predicate/runtime_filters.h"
#include "nativesource/pushdown.h"
#include "nativesource/source.h"
#include "nativesource/task.h"

namespace nativesource {

using Batch = std::shared_ptr<arrow::RecordBatch>;

/// What the host and the source agreed on. Both the planner and the readers get it.
struct ScanRequest {
  /// A request for every row and column.
  explicit ScanRequest(const std::shared_ptr<arrow::Schema>& columns)
      : table_schema(columns), schema(columns), projection(columns->fields().size()) {
    std::iota(projection.begin(), projection.end(), 0);
  }

  /// The same request for the partial rows of an aggregation.
  ScanRequest aggregated(const Aggregation& wanted) const {
    auto request = *this;
    request.aggregation = wanted;
    request.schema = wanted.schema(*table_schema);
    std::set<int> read;
    for (const auto& column : wanted.group_by) read.insert(table_schema->GetFieldIndex(column[0]));
    for (const auto& aggregate : wanted.aggregates) {
      if (!aggregate.column.empty()) read.insert(table_schema->GetFieldIndex(aggregate.column[0]));
    }
    request.projection.assign(read.begin(), read.end());
    return request;
  }

  /// The columns before pruning: the user's schema, or the supported columns of the source's own.
  std::shared_ptr<arrow::Schema> table_schema;
  /// The columns of each batch. Batches may use any encoding that widens to these types.
  std::shared_ptr<arrow::Schema> schema;
  /// For each column of `schema`, its position in `table_schema`. With an aggregation, the positions of
  /// the columns that it reads.
  std::vector<int> projection;
  /// The accepted predicates. A row is wanted when all of them are true for it. With
  /// `exact_filters`, they may name columns that `schema` lacks.
  std::vector<Expression> predicates;
  /// The accepted limit. It counts the rows that match.
  std::optional<std::int64_t> limit;
  /// The accepted aggregation. `schema` then has the columns of its partial rows.
  std::optional<Aggregation> aggregation;
  /// The accepted order, with its limit. `limit` is then empty.
  std::optional<TopN> top_n;
};

/// What a reader knows besides its partition.
struct ReadRequest {
  ScanRequest scan;
  TaskContext task;
  /// Only for a source that declares `runtime_filters`, and never with an aggregation, an order or a limit.
  RuntimeFilters runtime_filters{};
};

/// The batches of a partition. The host pulls them one at a time, and may stop early.
class Batches {
 public:
  /// A function that returns the next batch, and null at the end. It may be move-only.
  template <class Next>
    requires std::is_invocable_r_v<Batch, Next&>
  Batches(Next next)
      : next_([state = std::make_shared<Next>(std::move(next))]() -> Batch { return (*state)(); }) {}

  template <std::derived_from<arrow::RecordBatchReader> Reader>
  Batches(std::shared_ptr<Reader> reader)
      : next_([reader = std::move(reader)] { return unwrap(reader->Next()); }) {}

  Batches(arrow::RecordBatchVector batches)
      : next_([batches = std::move(batches), position = std::size_t{0}]() mutable -> Batch {
          if (position == batches.size()) return nullptr;
          if (!batches[position]) fail("batch ", position, " of the partition is null");
          return std::move(batches[position++]);
        }) {}

  Batches(Batch batch) : Batches(arrow::RecordBatchVector{std::move(batch)}) {}

  Batch next() { return next_(); }

 private:
  std::function<Batch()> next_;
};

/// Reads partitions, perhaps in another process than the one that planned them. The factory, the
/// partition and the request outlive the batches, which may refer to them.
///
/// Batches have the columns of `request.scan.schema`, by name and in order.
template <class R>
concept ReaderFactory =
    Serializable<R> && Serializable<typename R::Partition> &&
    requires(R& reader, const typename R::Partition& partition, const ReadRequest& request) {
      { reader.read(partition, request) } -> std::convertible_to<Batches>;
    };

/// The partitions of a read, and what reads them.
template <class R>
struct Plan {
  using Reader = R;

  /// What all partitions share.
  R reader{};
  /// One for each task, in the order of their rows.
  std::vector<typename R::Partition> partitions;
  /// What is known of the partitions. Only a scan of a source that declares `partition_attributes` sends it.
  Layout layout{};
};

template <class P>
concept ReadPlan = std::same_as<P, Plan<typename P::Reader>>;

}  // namespace nativesource
