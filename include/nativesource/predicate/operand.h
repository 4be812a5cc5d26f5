// The values that a predicate looks at, and the type in which they are compared.
#pragma once

#include <functional>
#include <vector>

#include "nativesource/batch/convert.h"
#include "nativesource/predicate/expression.h"
#include "nativesource/predicate/units.h"
#include "nativesource/schema/column_path.h"

namespace nativesource::detail {

struct Operand {
  /// A plain type.
  TypePtr type;
  /// One value for each row, or just one if it is a constant.
  std::function<ArrayPtr(const arrow::RecordBatch&)> values;
  /// Set for a literal.
  ArrayPtr constant{};
  bool collated = false;
};

inline Operand bind_literal(const arrow::Scalar& literal) {
  auto array = unwrap(arrow::MakeArrayFromScalar(literal, 1));
  return {literal.type, [array](const arrow::RecordBatch&) { return array; }, array};
}

inline Operand bind_column(const ColumnPath& path, const arrow::Schema& schema) {
  const auto found = find_column(path, schema);
  const auto values = [found](const arrow::RecordBatch& batch) {
    const auto& [position, top, steps, field] = found;
    if (position >= batch.num_columns() || batch.column_name(position) != top->name()) {
      fail("expected the column '", top->name(), "' at position ", position, " of the batch");
    }
    auto array = batch.column(position);
    if (!array->type()->Equals(top->type())) array = convert(array, top->type());
    // Flattening makes the fields of a null struct null.
    for (const int step : steps) array = unwrap(as<arrow::StructArray>(*array).GetFlattenedField(step));
    return array;
  };
  const auto collation = metadata(*found.field, collation_key);
  return {found.field->type(), values, nullptr, !collation.empty() && collation != "UTF8_BINARY"};
}

inline TypePtr common_decimal(const arrow::DataType& left, const arrow::DataType& right) {
  int whole = 0;
  int scale = 0;
  for (const auto* type : {&left, &right}) {
    const bool is_decimal = arrow::is_decimal(type->id());
    const int own_scale = is_decimal ? as<arrow::DecimalType>(*type).scale() : 0;
    whole = std::max(whole, is_decimal ? as<arrow::DecimalType>(*type).precision() - own_scale : 19);
    scale = std::max(scale, own_scale);
  }
  return whole + scale <= 38 ? arrow::decimal128(whole + scale, scale) : nullptr;
}

/// Null if the two cannot be compared exactly.
inline TypePtr common_type(const TypePtr& left, const TypePtr& right) {
  const auto both = [&](auto is_kind) { return is_kind(left->id()) && is_kind(right->id()); };
  if (left->id() == arrow::Type::NA) return right;
  if (right->id() == arrow::Type::NA || left->Equals(right)) return left;
  if (unit_of(*left)) return widens(right, *left) ? left : nullptr;
  if (both([](auto id) { return arrow::is_integer(id); })) return arrow::int64();
  if (both([](auto id) { return arrow::is_integer(id) || arrow::is_floating(id); })) return arrow::float64();
  if (both([](auto id) { return arrow::is_integer(id) || arrow::is_decimal(id); }))
    return common_decimal(*left, *right);
  if (both([](auto id) { return arrow::is_base_binary_like(id); })) return arrow::binary();
  return nullptr;
}

inline TypePtr comparison_type(const std::vector<Operand>& operands) {
  using arrow::Type;
  TypePtr type = arrow::null();
  for (const auto& operand : operands) {
    if (operand.collated) fail("strings with a collation cannot be compared");
    const auto id = operand.type->id();
    if (arrow::is_nested(id) || id == Type::INTERVAL_MONTH_DAY_NANO || id == Type::DECIMAL256)
      fail("values of ", *operand.type, " cannot be compared");
    const bool compares_as_basic = id == Type::HALF_FLOAT || id == Type::FIXED_SIZE_BINARY;
    const auto common = common_type(type, compares_as_basic ? declared_type(operand.type) : operand.type);
    if (!common) fail(*type, " cannot be compared with ", *operand.type);
    type = common;
  }
  for (const auto& operand : operands) {
    if (const auto unit = unit_of(*operand.type); unit && unit != unit_of(*type)) return nanoseconds_type();
  }
  return type->id() == Type::NA ? arrow::boolean() : type;
}

/// Spark rounds a long to the nearest double, which Arrow's safe cast refuses to do.
inline ArrayPtr coerce(const ArrayPtr& array, const TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  if (const auto unit = unit_of(*array->type()); unit && !unit_of(*type))
    return to_nanoseconds(*array, *unit);
  if (type->id() == arrow::Type::DOUBLE || type->id() == arrow::Type::BINARY) {
    return unwrap(arrow::compute::Cast(*array, type, arrow::compute::CastOptions::Unsafe()));
  }
  return convert(array, type);
}

}  // namespace nativesource::detail
