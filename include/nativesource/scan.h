// Planning a batch read.
#pragma once

#include <cstdint>
#include <optional>

#include "nativesource/read.h"

namespace nativesource {

/// What a source does with a predicate.
enum class PredicateUse : std::uint8_t {
  /// Nothing. The predicate is left out of the ScanRequest.
  Unused,
  /// It skips some rows that do not match.
  Partial,
  /// It returns only rows that match. The host checks them all the same, unless the source declares
  /// `exact_filters`.
  Complete,
};

/// Estimates with which a host chooses a plan, such as a broadcast join. An empty one is unknown.
struct Statistics {
  std::optional<std::uint64_t> rows{};
  /// The size of those rows and columns in memory. Too much is safer than too little.
  std::optional<std::uint64_t> bytes{};
};

/// A source that can be read as a batch. Each scan has an instance of its own. The host offers it
/// predicates, a limit and columns, in that order, and `plan` then gets what it accepted, once.
///
/// These members are optional, and must not be overloads or templates:
///
///     // The readers must never leave out a row that matches.
///     PredicateUse accept_predicate(const Expression&, const arrow::Schema& table_schema);
///     // Whether the readers will stop early. The host cuts off any rows beyond the limit.
///     bool accept_limit(std::int64_t);
///     // Whether batches will hold exactly these columns. With none, they carry only a row count.
///     bool accept_columns(const arrow::Schema&);
///     // The size of the scan as it was negotiated. A host may ask once, before `plan`.
///     Statistics statistics(const ScanRequest&);
template <class S>
concept Scan = requires(S& source, const ScanRequest& request) {
  { source.plan(request) } -> ReadPlan;
};

}  // namespace nativesource
