// Consecutive ids: narrowing them, cutting them into parts, aggregating them and reading them.
#pragma once

#include <nativesource/nativesource.h>

#include <algorithm>
#include <limits>
#include <numeric>

namespace cpp_range {

namespace ns = nativesource;

/// Holds the distance between any two bigints, and one past either end.
using Wide = __int128_t;

inline constexpr std::int64_t largest_id = std::numeric_limits<std::int64_t>::max();

inline constexpr auto rows_generated = ns::Metric::count("rows_generated", "rows generated");

/// From `start` up to, but without, `end`.
struct Ids {
  std::int64_t start = 0;
  std::int64_t end = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Ids, start, end)

  Wide count() const { return std::max<Wide>(Wide{end} - start, 0); }

  Ids within(Wide low, Wide high) const {
    low = std::max<Wide>(low, start);
    high = std::min<Wide>(high, end);
    return low < high ? Ids{static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)} : Ids{};
  }

  Ids first(std::int64_t wanted) const { return within(start, Wide{start} + wanted); }

  /// The ids for which the predicate is true, if it is of a kind that leaves a range.
  std::optional<Ids> matching(const ns::Expression& predicate) const {
    const auto& sides = predicate.children;
    if (predicate.op == ns::Operator::IsNotNull && sides[0].is_column("id")) return *this;
    if (sides.size() != 2) return std::nullopt;
    const bool id_first = sides[0].is_column("id");
    const auto literal = sides[id_first ? 1 : 0].integer();
    if (!literal || !(id_first || sides[1].is_column("id"))) return std::nullopt;
    const Wide value = *literal;
    switch (id_first ? predicate.op : ns::swapped(predicate.op)) {
      case ns::Operator::Equal:
      case ns::Operator::NullSafeEqual: return within(value, value + 1);
      case ns::Operator::Less: return within(start, value);
      case ns::Operator::LessOrEqual: return within(start, value + 1);
      case ns::Operator::Greater: return within(value + 1, end);
      case ns::Operator::GreaterOrEqual: return within(value, end);
      default: return std::nullopt;
    }
  }

  /// Ascending parts of nearly equal size, none of them empty.
  std::vector<Ids> split(std::int64_t wanted) const {
    const Wide parts = std::min<Wide>(wanted, count());
    std::vector<Ids> result;
    for (Wide part = 0; part < parts; ++part) {
      result.push_back(within(start + count() * part / parts, start + count() * (part + 1) / parts));
    }
    return result;
  }

  /// A count, a least or a greatest value. There is at least one id.
  std::int64_t aggregate(ns::Aggregate::Function function) const {
    if (function == ns::Aggregate::Function::Min) return start;
    if (function == ns::Aggregate::Function::Max) return end - 1;
    if (count() > largest_id) ns::fail("the number of ids does not fit in a bigint");
    return static_cast<std::int64_t>(count());
  }

  /// With so many bigints in each row.
  ns::Statistics size(int columns) const {
    const Wide bytes = count() * columns * Wide{sizeof(std::int64_t)};
    return {static_cast<std::uint64_t>(count()),
            static_cast<std::uint64_t>(std::min<Wide>(bytes, UINT64_MAX))};
  }
};

struct Reader {
  using Partition = Ids;

  static ns::Batches read(Ids ids, const ns::ReadRequest& request) {
    if (request.scan.aggregation) return partial_row(ids, request.scan);
    const auto generated = request.task.counter(rows_generated);
    return [ids, generated, schema = request.scan.schema]() mutable -> ns::Batch {
      constexpr std::int64_t batch_rows = 8192;
      const auto rows = static_cast<std::int64_t>(std::min<Wide>(ids.count(), batch_rows));
      if (rows == 0) return nullptr;
      arrow::ArrayVector columns;
      if (schema->num_fields() != 0) {
        std::shared_ptr<arrow::Buffer> buffer =
            ns::unwrap(arrow::AllocateBuffer(rows * std::int64_t{sizeof(std::int64_t)}));
        auto* values = buffer->mutable_data_as<std::int64_t>();
        std::iota(values, values + rows, ids.start);
        columns.assign(schema->num_fields(), std::make_shared<arrow::Int64Array>(rows, std::move(buffer)));
      }
      ids.start += rows;
      generated.add(rows);
      return arrow::RecordBatch::Make(schema, rows, std::move(columns));
    };
  }

  static ns::Batch partial_row(Ids ids, const ns::ScanRequest& request) {
    arrow::ArrayVector columns;
    for (const auto& aggregate : request.aggregation->aggregates) {
      const arrow::Int64Scalar value(ids.aggregate(aggregate.function));
      columns.push_back(ns::unwrap(arrow::MakeArrayFromScalar(value, 1)));
    }
    return arrow::RecordBatch::Make(request.schema, 1, std::move(columns));
  }
};

}  // namespace cpp_range
