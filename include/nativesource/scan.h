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

/// A source that can be read as a batch. Each scan has an instance of its own. The host offers it
/// predicates, then aggregates, then an order or a limit, then columns and their fields. `plan` gets what
/// it accepted, once.
///
/// These members are optional, and must not be overloads or templates:
///
///     // The readers must never leave out a row that matches.
///     PredicateUse accept_predicate(const Expression&, const arrow::Schema& table_schema);
///     // Whether the readers will stop early. The host cuts off any rows beyond the limit.
///     bool accept_limit(std::int64_t);
///     // Whether batches will hold exactly these columns. With none, they carry only a row count.
///     bool accept_columns(const arrow::Schema&);
///     // The columns on which the readers would use runtime filters. By default, every top-level one.
///     std::vector<ColumnPath> runtime_filter_columns(const arrow::Schema& table_schema);
///     // The size of the scan as it was negotiated. A host may ask once, before `plan`.
///     Statistics statistics(const ScanRequest&);
template <class S>
concept Scan = requires(S& source, const ScanRequest& request) {
  { source.plan(request) } -> ReadPlan;
};

/// For `aggregates`: whether batches will hold partial results in place of rows. Nothing is offered after
/// that. The host asks only if the request's predicates, which may be none, are exact and all that it has.
template <class S>
concept AggregatePushdown = requires(S& source, const Aggregation& aggregation, const ScanRequest& request) {
  { source.accept_aggregation(aggregation, request) } -> std::same_as<bool>;
};

/// For `top_n`: whether the readers will leave out rows that cannot be among the first. The host asks only
/// with predicates as for aggregates.
template <class S>
concept TopNPushdown = requires(S& source, const TopN& top_n, const ScanRequest& request) {
  { source.accept_top_n(top_n, request) } -> std::same_as<bool>;
};

/// For `nested_fields`: whether batches will hold exactly these columns, whose structs lack some fields.
template <class S>
concept FieldPushdown = requires(S& source, const arrow::Schema& columns) {
  { source.accept_fields(columns) } -> std::same_as<bool>;
};

}  // namespace nativesource
