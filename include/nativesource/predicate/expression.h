// The filters that a host pushes down.
#pragma once

#include <arrow/scalar.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace nativesource {

enum class Operator : std::uint8_t {
  Column,
  Literal,
  Equal,
  NotEqual,
  /// `<=>`: null equals null and nothing else.
  NullSafeEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  StartsWith,
  EndsWith,
  Contains,
  And,
  Or,
  /// The value, then the candidates.
  In,
  IsNull,
  IsNotNull,
  Not,
};

/// The comparison that gives the same answer when its two sides change places.
constexpr Operator swapped(Operator comparison) {
  switch (comparison) {
    case Operator::Less: return Operator::Greater;
    case Operator::LessOrEqual: return Operator::GreaterOrEqual;
    case Operator::Greater: return Operator::Less;
    case Operator::GreaterOrEqual: return Operator::LessOrEqual;
    default: return comparison;
  }
}

/// A node of a predicate. The host usually compares a column with a literal of the column's type, but
/// any child can be any node. A function has the right number of children.
struct Expression {
  Operator op = Operator::Literal;
  /// Of a column: one name for each level of nesting.
  std::vector<std::string> column{};
  /// Of a literal: a scalar of a plain type, or of the null type for any null. A UUID is its 16 bytes.
  std::shared_ptr<arrow::Scalar> literal{};
  std::vector<Expression> children{};

  /// Whether this is the top-level column `name`.
  bool is_column(std::string_view name) const {
    return op == Operator::Column && column.size() == 1 && column[0] == name;
  }

  /// The value, if this is an integer literal of any width.
  std::optional<std::int64_t> integer() const {
    if (!literal || !literal->is_valid) return std::nullopt;
    switch (literal->type->id()) {
      case arrow::Type::INT8: return static_cast<const arrow::Int8Scalar&>(*literal).value;
      case arrow::Type::INT16: return static_cast<const arrow::Int16Scalar&>(*literal).value;
      case arrow::Type::INT32: return static_cast<const arrow::Int32Scalar&>(*literal).value;
      case arrow::Type::INT64: return static_cast<const arrow::Int64Scalar&>(*literal).value;
      default: return std::nullopt;
    }
  }
};

}  // namespace nativesource
