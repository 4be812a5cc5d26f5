// Filters that arrive after planning.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "nativesource/predicate/expression.h"
#include "nativesource/schema/column_path.h"

namespace nativesource {

/// The values that a column must have, such as the keys of a join's other side. A null is never among
/// them, and with no values no row is wanted. Copies share the values.
class KeySet {
 public:
  /// Integers, days, timestamps in the column's unit, or unscaled decimals, in any order.
  static KeySet of_integers(ColumnPath column, std::vector<std::int64_t> values) {
    values = ascending(std::move(values));
    auto bits = bitmap(values);
    return KeySet({.column = std::move(column), .integers = std::move(values), .bits = std::move(bits)});
  }

  /// Strings or binaries, in any order.
  static KeySet of_binaries(ColumnPath column, std::vector<std::string> values) {
    return KeySet({.column = std::move(column), .binaries = ascending(std::move(values))});
  }

  const ColumnPath& column() const { return keys_->column; }

  /// Distinct and ascending, to compare with the bounds of a block of rows. At most one of the two has any.
  const std::vector<std::int64_t>& integers() const { return keys_->integers; }
  const std::vector<std::string>& binaries() const { return keys_->binaries; }

  bool contains(std::int64_t value) const {
    if (keys_->bits.empty()) return std::binary_search(integers().begin(), integers().end(), value);
    const auto bit = distance(integers().front(), value);
    return bit < keys_->bits.size() && keys_->bits[bit];
  }

  bool contains(std::string_view value) const {
    return std::binary_search(binaries().begin(), binaries().end(), value);
  }

 private:
  struct Keys {
    ColumnPath column{};
    std::vector<std::int64_t> integers{};
    std::vector<std::string> binaries{};
    /// One for each integer from the least key to the greatest, or none if the keys are too far apart.
    std::vector<bool> bits{};
  };

  explicit KeySet(Keys keys) : keys_(std::make_shared<const Keys>(std::move(keys))) {}

  template <class T>
  static std::vector<T> ascending(std::vector<T> values) {
    if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  }

  /// Wraps, so a value below `from` is further away than any above it.
  static std::uint64_t distance(std::int64_t from, std::int64_t to) {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  }

  /// It may take 128 KiB, or twice the memory of the keys.
  static std::vector<bool> bitmap(const std::vector<std::int64_t>& keys) {
    if (keys.empty()) return {};
    const auto last = distance(keys.front(), keys.back());
    if (last >= std::max<std::uint64_t>(1 << 20, 128 * keys.size())) return {};
    std::vector<bool> bits(last + 1);
    for (const auto key : keys) bits[distance(keys.front(), key)] = true;
    return bits;
  }

  std::shared_ptr<const Keys> keys_;
};

/// Hints that a host has found while its query runs, over the columns of a reader's batches. The reader
/// may leave out a row that fails one. A Filter evaluates them.
struct RuntimeFilters {
  std::vector<Expression> predicates{};
  std::vector<KeySet> key_sets{};
};

}  // namespace nativesource
