// Evaluating a set of keys over a batch.
#pragma once

#include "nativesource/predicate/condition.h"
#include "nativesource/predicate/runtime_filters.h"

namespace nativesource::detail {

template <class Key>
bool is_among(const KeySet& set, const Key& key) {
  if constexpr (std::same_as<Key, arrow::Decimal128>) {
    const auto low = static_cast<std::int64_t>(key.low_bits());
    return key == arrow::Decimal128(low) && set.contains(low);
  } else {
    return set.contains(key);
  }
}

template <class Key>
Condition test_keys(const Operand& column, const KeySet& set) {
  return [column, set](const arrow::RecordBatch& batch) {
    const auto values = column.values(batch);
    const auto keys = keys_of<Key>(*values);
    const bool has_nulls = values->null_count() != 0;
    Truths truths(batch.num_rows());
    for (std::int64_t row = 0; row < std::ssize(truths); ++row)
      truths[row] = truth(!(has_nulls && values->IsNull(row)) && is_among(set, keys[row]));
    return truths;
  };
}

inline Condition bind_condition(const KeySet& set, const arrow::Schema& schema) {
  using arrow::Type;
  const auto column = bind_column(set.column(), schema);
  const auto id = column.type->id();
  if (!set.binaries().empty()) {
    if (arrow::is_binary_like(id) && !column.collated) return test_keys<std::string_view>(column, set);
  } else if (set.integers().empty()) {
    return combine(Operator::Or, {});
  } else if (id == Type::DECIMAL128) {
    return test_keys<arrow::Decimal128>(column, set);
  } else if (arrow::is_integer(id) || id == Type::DATE32 || id == Type::TIMESTAMP) {
    return test_keys<std::int64_t>(column, set);
  }
  fail("the keys cannot be compared with the column '", set.column().back(), "'");
}

}  // namespace nativesource::detail
