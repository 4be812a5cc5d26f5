// Converting the arrays that have no children.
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
    return arrow::is_floating(id) && (id != Type::DOUBLE || declared.id() == id);
  if (arrow::is_time(declared.id())) return arrow::is_time(id);
  if (declared.id() == Type::DURATION) return id == Type::DURATION;
  if (declared.id() == Type::TIMESTAMP)
    return id == Type::TIMESTAMP && has_zone(*found) == has_zone(declared);
  if (declared.id() == Type::INTERVAL_MONTH_DAY_NANO && id == Type::INTERVAL_MONTHS) return true;
  const auto basic = declared_type(found);
  if (!basic || arrow::is_nested(basic->id())) return false;
  return declared.id() == Type::FIXED_SIZE_BINARY ? basic->id() == Type::BINARY : basic->Equals(declared);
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

inline ArrayPtr cast(const ArrayPtr& array, const TypePtr& type) {
  return unwrap(arrow::compute::Cast(*array, type));
}

inline ArrayPtr to_decimal(ArrayPtr array, const TypePtr& type) {
  const auto& decimal = as<arrow::DecimalType>(*type);
  const int scale = arrow::is_decimal(array->type_id()) ? as<arrow::DecimalType>(*array->type()).scale() : 0;
  // From the widest decimal Arrow judges each value. From an integer it would judge the type.
  array = cast(array, arrow::decimal256(76, scale));
  // Arrow misses some overflows of 256 bits when it appends zeros.
  if (const auto zeros = std::int64_t{decimal.scale()} - scale; zeros > 0) {
    const auto digits = std::max<std::int64_t>(decimal.precision() - zeros, 1);
    array = cast(array, arrow::decimal256(static_cast<int>(digits), scale));
  }
  // The precision is checked before the upper half of each value is dropped.
  return cast(cast(array, arrow::decimal256(decimal.precision(), decimal.scale())), type);
}

/// Arrow's own cast rounds.
inline ArrayPtr to_half_float(const ArrayPtr& floats) {
  auto halves = cast(floats, arrow::float16());
  if (!cast(halves, floats->type())->Equals(floats, arrow::EqualOptions().nans_equal(true)))
    fail("a float does not fit in a halffloat exactly");
  return halves;
}

/// Fails for a value that does not fit exactly.
inline ArrayPtr widen(const ArrayPtr& array, const TypePtr& type) {
  if (array->type()->Equals(type)) return array;
  if (!widens(array->type(), *type)) fail("expected ", *type, " but found ", *array->type());
  if (type->id() == arrow::Type::INTERVAL_MONTH_DAY_NANO) return to_calendar_interval(*array);
  if (type->id() == arrow::Type::HALF_FLOAT) return to_half_float(array);
  return arrow::is_decimal(type->id()) ? to_decimal(array, type) : cast(array, type);
}

}  // namespace nativesource::detail
