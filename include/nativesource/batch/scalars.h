// Widening the arrays that have no children.
#pragma once

#include <arrow/array.h>
#include <arrow/array/builder_time.h>
#include <arrow/compute/cast.h>

#include "nativesource/schema/declared.h"

namespace nativesource::detail {

using ArrayPtr = std::shared_ptr<arrow::Array>;

/// Whether the contract takes `found` for `declared`, provided that the values fit.
inline bool widens(const TypePtr& found, const arrow::DataType& declared) {
  using arrow::Type;
  const auto id = found->id();
  if (arrow::is_integer(declared.id())) return arrow::is_integer(id);
  if (arrow::is_decimal(declared.id())) return arrow::is_integer(id) || arrow::is_decimal(id);
  if (arrow::is_floating(declared.id()))
    return arrow::is_floating(id) && found->bit_width() <= declared.bit_width();
  if (declared.id() == Type::TIMESTAMP)
    return id == Type::TIMESTAMP && has_zone(*found) == has_zone(declared);
  if (declared.id() == Type::INTERVAL_MONTH_DAY_NANO && id == Type::INTERVAL_MONTHS) return true;
  const auto plain = declared_type(found, 0);
  return plain && !arrow::is_nested(plain->id()) && plain->Equals(declared);
}

/// Arrow has no cast between its interval types.
inline ArrayPtr to_calendar_interval(const arrow::Array& array) {
  arrow::MonthDayNanoIntervalBuilder builder;
  check(builder.Reserve(array.length()));
  for (std::int64_t row = 0; row < array.length(); ++row) {
    if (array.IsNull(row)) {
      builder.UnsafeAppendNull();
    } else if (array.type_id() == arrow::Type::INTERVAL_MONTHS) {
      builder.UnsafeAppend({as<arrow::MonthIntervalArray>(array).Value(row), 0, 0});
    } else {
      const auto value = as<arrow::DayTimeIntervalArray>(array).Value(row);
      builder.UnsafeAppend({0, value.days, value.milliseconds * std::int64_t{1'000'000}});
    }
  }
  return unwrap(builder.Finish());
}

/// Fails for a value that does not fit exactly.
inline ArrayPtr widen(ArrayPtr array, const TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  if (!widens(array->type(), *type)) fail("expected ", *type, " but found ", *array->type());
  if (type->id() == arrow::Type::INTERVAL_MONTH_DAY_NANO) return to_calendar_interval(*array);
  if (arrow::is_decimal(type->id())) {
    // From the widest decimal Arrow judges each value. From an integer it would judge the type.
    const int scale =
        arrow::is_decimal(array->type_id()) ? as<arrow::DecimalType>(*array->type()).scale() : 0;
    array = unwrap(arrow::compute::Cast(*array, arrow::decimal256(76, scale)));
    // The precision is checked before the upper half of each value is dropped.
    const auto& decimal = as<arrow::DecimalType>(*type);
    array = unwrap(arrow::compute::Cast(*array, arrow::decimal256(decimal.precision(), decimal.scale())));
  }
  return unwrap(arrow::compute::Cast(*array, type));
}

}  // namespace nativesource::detail
