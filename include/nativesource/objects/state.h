// The bytes that travel between a coordinator and its tasks.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "nativesource/objects/object.h"
#include "nativesource/objects/pushdown_codec.h"
#include "nativesource/read.h"
#include "nativesource/schema/arrow_codec.h"
#include "nativesource/schema/codec.h"

namespace nativesource::detail {

/// The first byte of every state, partition and commit message.
inline constexpr char format_version = 1;

inline std::string_view strip_version(std::string_view bytes) {
  if (bytes.empty()) fail("it is empty");
  if (bytes[0] != format_version)
    fail("expected format version ", +format_version, " but found ", +static_cast<std::uint8_t>(bytes[0]));
  return bytes.substr(1);
}

template <class T>
nlohmann::json to_document(const T& value) {
  if constexpr (std::is_empty_v<T>) {
    return nlohmann::json::object();
  } else {
    return value;
  }
}

template <class T>
T from_document(const nlohmann::json& document) {
  if constexpr (std::is_empty_v<T>) {
    return T{};
  } else {
    return document.get<T>();
  }
}

/// CBOR keeps what JSON text would not: NaN, and strings that are not UTF-8.
template <class T>
std::string serialize(const T& value) {
  std::string bytes(1, format_version);
  nlohmann::json::to_cbor(to_document(value), bytes);
  return bytes;
}

template <class T>
T deserialize(std::string_view what, std::string_view bytes) {
  return with_context(what,
                      [&] { return from_document<T>(nlohmann::json::from_cbor(strip_version(bytes))); });
}

/// The fields of the state of a task. The request that opens a task names no source, so this does.
struct State {
  enum {
    Source = 1,
    Operation,
    Factory,
    Schema,
    Pruned,
    Projection,
    Predicates,
    Limited,
    Limit,
    Mode,
    QueryId,
    ArrowSchema,
    /// The host's PushAggregates and PushTopN.
    Aggregation,
    TopN,
    /// The terms of an EncodedSchema.
    PrunedFields,
    /// A map, for a host that cannot supply them when a task opens.
    Secrets
  };
};

/// The columns of a request, as the bytes of its messages.
struct EncodedSchema {
  static EncodedSchema in_state(const wire::Message& state) {
    return {state.bytes(State::Schema), state.bytes(State::ArrowSchema)};
  }

  /// `Fields` has the field numbers of the request.
  template <class Fields>
  static EncodedSchema in_request(const wire::Message& request, Types types) {
    return {request.bytes(Fields::Schema), types == Types::Arrow ? request.bytes(Fields::ArrowSchema) : ""};
  }

  std::shared_ptr<arrow::Schema> decode() const {
    return arrow_schema.empty() ? decode_schema(struct_type) : decode_arrow_schema(arrow_schema);
  }

  /// The first terms of a state.
  wire::Builder terms() const {
    return arrow_schema.empty() ? wire::Builder().bytes(State::Schema, struct_type)
                                : wire::Builder().bytes(State::ArrowSchema, arrow_schema);
  }

  std::string_view struct_type;
  /// Takes the place of the StructType. Empty unless Arrow's types are in force.
  std::string_view arrow_schema;
};

/// `terms` holds the fields from Schema on.
inline wire::Builder state_reply(std::string_view source, Capability operation, std::string_view factory,
                                 wire::Builder terms) {
  terms.bytes(State::Source, source)
      .integer(State::Operation, static_cast<int>(operation))
      .bytes(State::Factory, factory);
  return bytes_reply(format_version + terms.str());
}

inline ScanRequest scan_request(const wire::Message& state) {
  ScanRequest request(EncodedSchema::in_state(state).decode());
  if (state.boolean(State::Pruned)) {
    request.projection = state.repeated_int32(State::Projection);
    arrow::FieldVector fields;
    for (const int position : request.projection)
      fields.push_back(request.table_schema->fields().at(position));
    request.schema = arrow::schema(std::move(fields));
  }
  for (const auto json : state.repeated_bytes(State::Predicates))
    request.predicates.push_back(parse_predicate(json));
  if (state.boolean(State::Limited)) request.limit = state.int64(State::Limit);
  if (state.has(State::TopN)) request.top_n = decode_top_n(state.message(State::TopN), *request.table_schema);
  if (state.has(State::PrunedFields))
    request.schema = EncodedSchema::in_state(state.message(State::PrunedFields)).decode();
  if (state.has(State::Aggregation)) {
    const auto aggregation = decode_aggregation(state.message(State::Aggregation));
    if (!aggregation) fail("the task's state has an aggregate that this library does not know");
    return request.aggregated(*aggregation);
  }
  return request;
}

/// The replies to a plan's two calls.
struct PlanReplies {
  wire::Builder partitions;
  wire::Builder state;
};

template <class Reader>
PlanReplies plan_replies(std::string_view source, Capability operation, const Plan<Reader>& plan,
                         const wire::Builder& terms) {
  PlanReplies replies{{}, state_reply(source, operation, serialize(plan.reader), terms)};
  for (const auto& partition : plan.partitions)
    replies.partitions.bytes(wire::only_field, serialize<typename Reader::Partition>(partition));
  return replies;
}

}  // namespace nativesource::detail
