// Planning a batch read.
#pragma once

#include <cstdint>

#include "nativesource/read.h"

namespace nativesource {

/// What a source does with a predicate.
enum class PredicateUse : std::uint8_t {
  /// Nothing. The predicate is left out of the ScanRequest.
  Unused,
  /// It skips some rows that do not match.
  Partial,
  /// It returns only rows that match.
  Complete,
};

/// A source that can be read as a batch. Each scan has an instance of its own. The host offers it
/// predicates, a limit and columns, in that order, and `plan` then gets what it accepted, once.
///
/// It accepts them with these optional members, which must not be overloads or templates:
///
///     // The readers must never leave out a row that matches.
///     PredicateUse accept_predicate(const Expression&, const arrow::Schema& table_schema);
///     // Whether the readers will stop early. The host cuts off any rows beyond the limit.
///     bool accept_limit(std::int64_t);
///     // Whether batches will hold exactly these columns. With none, they carry only a row count.
///     bool accept_columns(const arrow::Schema&);
template <class S>
concept Scan = requires(S& source, const ScanRequest& request) {
  { source.plan(request) } -> ReadPlan;
};

}  // namespace nativesource
