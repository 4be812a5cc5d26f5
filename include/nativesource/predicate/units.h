// Comparing times, timestamps and durations whose units differ.
#pragma once

#include <arrow/array/builder_decimal.h>

#include <array>
#include <optional>

#include "nativesource/batch/scalars.h"

namespace nativesource::detail {

inline std::optional<arrow::TimeUnit::type> unit_of(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::TIME32:
    case arrow::Type::TIME64: return as<arrow::TimeType>(type).unit();
    case arrow::Type::TIMESTAMP: return as<arrow::TimestampType>(type).unit();
    case arrow::Type::DURATION: return as<arrow::DurationType>(type).unit();
    default: return std::nullopt;
  }
}

/// Holds any count of any unit. The finer of two units does not.
inline TypePtr nanoseconds_type() { return arrow::decimal128(28, 0); }

inline ArrayPtr to_nanoseconds(const arrow::Array& array, arrow::TimeUnit::type unit) {
  const arrow::Decimal128 factor(std::array{1'000'000'000, 1'000'000, 1000, 1}.at(unit));
  const auto& data = *array.data();
  arrow::Decimal128Builder builder(nanoseconds_type());
  check(builder.Reserve(array.length()));
  for (std::int64_t row = 0; row < array.length(); ++row) {
    if (array.IsNull(row)) {
      builder.UnsafeAppendNull();
    } else {
      const arrow::Decimal128 count(array.type_id() == arrow::Type::TIME32
                                        ? data.GetValues<std::int32_t>(1)[row]
                                        : data.GetValues<std::int64_t>(1)[row]);
      builder.UnsafeAppend(arrow::Decimal128(count * factor));
    }
  }
  return unwrap(builder.Finish());
}

}  // namespace nativesource::detail
