// Values as keys whose C++ order is Spark's order.
#pragma once

#include <arrow/util/decimal.h>

#include <bit>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include "nativesource/batch/scalars.h"

namespace nativesource::detail {

/// NaN equals itself and is above everything else, and -0.0 equals 0.0.
inline std::int64_t ordered_bits(double value) {
  if (std::isnan(value)) return std::numeric_limits<std::int64_t>::max();
  const auto magnitude = std::bit_cast<std::int64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

template <class Stored>
void append_numbers(const arrow::Array& array, std::vector<std::int64_t>& keys) {
  const auto* values = array.data()->GetValues<Stored>(1);
  if constexpr (std::is_floating_point_v<Stored>) {
    for (std::int64_t row = 0; row < array.length(); ++row) keys.push_back(ordered_bits(values[row]));
  } else {
    keys.insert(keys.end(), values, values + array.length());
  }
}

inline void append_keys(const arrow::Array& array, std::vector<std::int64_t>& keys) {
  using arrow::Type;
  switch (array.type_id()) {
    case Type::BOOL:
      for (std::int64_t row = 0; row < array.length(); ++row)
        keys.push_back(as<arrow::BooleanArray>(array).Value(row) ? 1 : 0);
      return;
    case Type::INT8: return append_numbers<std::int8_t>(array, keys);
    case Type::INT16: return append_numbers<std::int16_t>(array, keys);
    case Type::INT32:
    case Type::DATE32:
    case Type::TIME32:
    case Type::INTERVAL_MONTHS: return append_numbers<std::int32_t>(array, keys);
    case Type::FLOAT: return append_numbers<float>(array, keys);
    case Type::DOUBLE: return append_numbers<double>(array, keys);
    default: return append_numbers<std::int64_t>(array, keys);
  }
}

inline void append_keys(const arrow::Array& array, std::vector<arrow::Decimal128>& keys) {
  for (std::int64_t row = 0; row < array.length(); ++row)
    keys.emplace_back(as<arrow::Decimal128Array>(array).GetValue(row));
}

/// The keys refer to the array. A string_view compares its bytes as unsigned.
inline void append_keys(const arrow::Array& array, std::vector<std::string_view>& keys) {
  for (std::int64_t row = 0; row < array.length(); ++row)
    keys.push_back(as<arrow::BinaryArray>(array).GetView(row));
}

template <class Key>
std::vector<Key> keys_of(const arrow::Array& array) {
  std::vector<Key> keys;
  keys.reserve(array.length());
  append_keys(array, keys);
  return keys;
}

}  // namespace nativesource::detail
