// The messages of nativesource_pushdown.proto.
#pragma once

#include <cstring>
#include <optional>

#include "nativesource/batch/convert.h"
#include "nativesource/layout.h"
#include "nativesource/log.h"
#include "nativesource/objects/object.h"
#include "nativesource/predicate/literal.h"
#include "nativesource/predicate/parse.h"
#include "nativesource/predicate/runtime_filters.h"

namespace nativesource::detail {

/// Of a ColumnPath or a Namespace.
inline std::vector<std::string> decode_names(std::string_view bytes) {
  const auto names = wire::Message(bytes).repeated_bytes(wire::only_field);
  return {names.begin(), names.end()};
}

inline wire::Builder encode_names(const std::vector<std::string>& names) {
  wire::Builder message;
  for (const auto& name : names) message.bytes(wire::only_field, name);
  return message;
}

/// RuntimeFilterColumns or Namespaces.
inline wire::Builder encode_paths(const std::vector<std::vector<std::string>>& paths) {
  wire::Builder message;
  for (const auto& path : paths) message.message(wire::only_field, encode_names(path));
  return message;
}

/// The host applies whatever stays unused, so a form from a later host does no harm.
inline std::optional<Expression> parse_offered(std::string_view json) {
  try {
    return parse_predicate(json);
  } catch (const std::exception& error) {
    log(Level::Debug, "a predicate stays unused: ", error.what());
    return std::nullopt;
  }
}

/// Nothing if it has a function of a later host.
inline std::optional<Aggregation> decode_aggregation(const wire::Message& request) {
  using enum Aggregate::Function;
  Aggregation aggregation;
  for (const auto path : request.repeated_bytes(wire::PushAggregates::GroupBy))
    aggregation.group_by.push_back(decode_names(path));
  for (const auto bytes : request.repeated_bytes(wire::PushAggregates::Aggregates)) {
    const wire::Message aggregate(bytes);
    const int function = aggregate.int32(wire::Aggregate::Function);
    const bool has_column = aggregate.has(wire::Aggregate::Column);
    if (function < static_cast<int>(Count) || function > static_cast<int>(has_column ? Sum : Count))
      return std::nullopt;
    auto column = decode_names(aggregate.bytes(wire::Aggregate::Column));
    if (has_column && column.empty()) fail("a column has no name");
    aggregation.aggregates.push_back({static_cast<Aggregate::Function>(function), std::move(column)});
  }
  return aggregation;
}

inline TopN decode_top_n(const wire::Message& request, const arrow::Schema& table) {
  TopN top_n{.limit = request.int32(wire::PushTopN::Limit)};
  if (top_n.limit < 1) fail("an order needs a limit of 1 or more");
  for (const auto bytes : request.repeated_bytes(wire::PushTopN::Order)) {
    const wire::Message key(bytes);
    top_n.order.push_back({decode_names(key.bytes(wire::SortKey::Column)),
                           key.boolean(wire::SortKey::Descending), key.boolean(wire::SortKey::NullsFirst)});
    find_column(top_n.order.back().column, table);
  }
  return top_n;
}

inline KeySet decode_key_set(const wire::Message& set) {
  auto column = decode_names(set.bytes(wire::KeySet::Column));
  const auto bytes = set.bytes(wire::KeySet::Integers);
  const auto binaries = set.repeated_bytes(wire::KeySet::Binaries);
  if (bytes.empty()) return KeySet::of_binaries(std::move(column), {binaries.begin(), binaries.end()});
  if (bytes.size() % sizeof(std::int64_t) != 0 || !binaries.empty())
    fail("a key set holds either integers of 8 bytes or binaries");
  std::vector<std::int64_t> integers(bytes.size() / sizeof(std::int64_t));
  std::memcpy(integers.data(), bytes.data(), bytes.size());
  return KeySet::of_integers(std::move(column), std::move(integers));
}

inline RuntimeFilters decode_runtime_filters(const wire::Message& message) {
  RuntimeFilters filters;
  for (const auto json : message.repeated_bytes(wire::RuntimeFilters::Predicates)) {
    if (auto predicate = parse_offered(json)) filters.predicates.push_back(std::move(*predicate));
  }
  for (const auto set : message.repeated_bytes(wire::RuntimeFilters::KeySets))
    filters.key_sets.push_back(decode_key_set(wire::Message(set)));
  return filters;
}

/// Also the first fields of PartitionAttributes.
inline wire::Builder encode_statistics(const Statistics& estimate) {
  wire::Builder message;
  if (estimate.rows) message.integer(wire::Statistics::Rows, saturate(*estimate.rows));
  if (estimate.bytes) message.integer(wire::Statistics::Bytes, saturate(*estimate.bytes));
  return message;
}

inline std::string encode_key_value(const std::shared_ptr<arrow::Scalar>& value, const arrow::Field& key) {
  return with_context("the key '" + key.name() + "'", [&] {
    if (!value) fail("expected a scalar but found a null pointer");
    if (!value->is_valid) return std::string();
    const auto plain = convert(unwrap(arrow::MakeArrayFromScalar(*value, 1)), literal_type(key));
    return plain->IsNull(0) ? std::string() : literal_json(*plain);
  });
}

inline wire::Builder encode_attributes(const PartitionAttributes& partition, const arrow::FieldVector& keys) {
  if (partition.key_values.size() != keys.size())
    fail("expected ", keys.size(), " key values for a partition but found ", partition.key_values.size());
  auto message = encode_statistics(partition.size);
  for (const auto& host : partition.hosts) message.bytes(wire::PartitionAttributes::Hosts, host);
  for (std::size_t i = 0; i < keys.size(); ++i)
    message.bytes(wire::PartitionAttributes::KeyValues, encode_key_value(partition.key_values[i], *keys[i]));
  return message;
}

inline wire::Builder encode_layout(const Layout& layout, std::size_t partitions, const arrow::Schema& table) {
  const auto described = layout.partitions.size();
  if (described != partitions && (described != 0 || !layout.key_columns.empty()))
    fail("expected the attributes of ", partitions, " partitions but found ", described);
  wire::Builder message;
  arrow::FieldVector keys;
  for (const auto& name : layout.key_columns) {
    keys.push_back(with_context("the layout's keys", [&] { return find_column({name}, table).field; }));
    message.bytes(wire::ScanLayout::KeyColumns, name);
  }
  for (const auto& key : layout.order) {
    message.message(wire::ScanLayout::Order, wire::Builder()
                                                 .message(wire::SortKey::Column, encode_names(key.column))
                                                 .boolean(wire::SortKey::Descending, key.descending)
                                                 .boolean(wire::SortKey::NullsFirst, key.nulls_first));
  }
  for (const auto& partition : layout.partitions)
    message.message(wire::ScanLayout::Partitions, encode_attributes(partition, keys));
  return message;
}

}  // namespace nativesource::detail
