// What a source can say of a scan and its partitions.
#pragma once

#include <arrow/scalar.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nativesource/pushdown.h"

namespace nativesource {

/// Estimates with which a host chooses a plan, such as a broadcast join. An empty one is unknown.
struct Statistics {
  std::optional<std::uint64_t> rows{};
  /// The size of those rows and columns in memory. Too much is safer than too little.
  std::optional<std::uint64_t> bytes{};
};

/// What is known of one partition.
struct PartitionAttributes {
  Statistics size{};
  /// The names of the machines on which it is cheapest to read.
  std::vector<std::string> hosts{};
  /// One for each key column, in any type that a batch may have there. NaN and infinity cannot be keys.
  arrow::ScalarVector key_values{};
};

/// How a scan's rows are spread over its partitions. Hosts skip partitions, shuffles and sorts by the keys
/// and the order, so a false claim gives wrong results.
struct Layout {
  /// Top-level columns, selected or not, in which all rows of a partition are equal. Several partitions
  /// may have the same values.
  std::vector<std::string> key_columns{};
  /// The order of the rows within each partition.
  std::vector<SortKey> order{};
  /// One for each partition, by position. With no key columns, there may be none.
  std::vector<PartitionAttributes> partitions{};
};

}  // namespace nativesource
