// Aggregates and orders that a scan can take over. Values are equal and ordered as they are for predicates.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "nativesource/schema/column_path.h"

namespace nativesource {

/// A function of a group's rows. Each passes over nulls. Of no values, a count is 0 and the others are null.
struct Aggregate {
  /// The numbers are those of the contract.
  enum class Function : std::uint8_t {
    /// An int64.
    Count = 1,
    /// These two have the column's type.
    Min,
    Max,
    /// A float64 for floats, and otherwise a decimal of 38 digits with the column's scale.
    Sum,
  };

  Function function = Function::Count;
  /// Empty to count rows.
  ColumnPath column{};

  bool operator==(const Aggregate&) const = default;
};

namespace detail {

inline TypePtr sum_type(const arrow::Field& field) {
  const auto& type = *field.type();
  if (arrow::is_floating(type.id())) return arrow::float64();
  if (arrow::is_integer(type.id())) return arrow::decimal128(38, 0);
  if (type.id() != arrow::Type::DECIMAL128) fail("the column '", field.name(), "' cannot be summed");
  return arrow::decimal128(38, as<arrow::DecimalType>(type).scale());
}

inline FieldPtr partial_field(const Aggregate& aggregate, const arrow::Schema& table) {
  using enum Aggregate::Function;
  const bool counts_rows = aggregate.function == Count && aggregate.column.empty();
  const auto field = counts_rows ? nullptr : find_column(aggregate.column, table).field;
  switch (aggregate.function) {
    case Count: return arrow::field("", arrow::int64(), /*nullable=*/false);
    case Sum: return arrow::field("", sum_type(*field));
    default: return field->WithNullable(true);
  }
}

}  // namespace detail

/// A request for partial results in place of rows.
///
/// Each matching row must count towards exactly one partial row. The host merges those of equal groups, so
/// a partition may give a group any number of times. With grouping columns, a partial row stands for at
/// least one row.
struct Aggregation {
  std::vector<ColumnPath> group_by{};
  std::vector<Aggregate> aggregates{};

  /// The columns of the partial rows: `group_0`, `group_1`, ... and then `aggregate_0`, `aggregate_1`, ...
  std::shared_ptr<arrow::Schema> schema(const arrow::Schema& table) const {
    arrow::FieldVector fields;
    for (std::size_t i = 0; i < group_by.size(); ++i) {
      const auto field = detail::find_column(group_by[i], table).field;
      fields.push_back(field->WithNullable(true)->WithName("group_" + std::to_string(i)));
    }
    for (std::size_t i = 0; i < aggregates.size(); ++i)
      fields.push_back(
          detail::partial_field(aggregates[i], table)->WithName("aggregate_" + std::to_string(i)));
    return arrow::schema(std::move(fields));
  }
};

/// One column of an order.
struct SortKey {
  ColumnPath column{};
  bool descending = false;
  /// Where nulls go, whatever the direction.
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

/// Says that the host will sort the rows and keep the first `limit`. The readers may leave out a row if,
/// between them, they give `limit` others that do not sort after it. They may give rows in any order.
struct TopN {
  /// The first key decides first.
  std::vector<SortKey> order{};
  /// 1 or more.
  std::int64_t limit = 1;
};

}  // namespace nativesource
