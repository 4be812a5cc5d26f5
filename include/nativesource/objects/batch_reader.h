// The handle that negotiates and plans a scan.
#pragma once

#include "nativesource/objects/data_source.h"
#include "nativesource/objects/state.h"
#include "nativesource/scan.h"

namespace nativesource::detail {

template <class S>
using ScanReaderOf = typename decltype(std::declval<S&>().plan(std::declval<const ScanRequest&>()))::Reader;

template <class S>
class BatchReaderObject final : public Object {
 public:
  BatchReaderObject(const Options& options, const EncodedSchema& schema, Types types)
      : source_(options), schema_(schema.decode()), types_(types), terms_(schema.terms()) {
    require(source_, Capability::Scan);
  }

  Extensions extensions() override { return extensions_of(source_); }

  std::optional<wire::Builder> call(int call, const wire::Message& request) override {
    using wire::Call;
    switch (call) {
      case Call::PlanPartitions: return plan().partitions;
      case Call::Serialize: return plan().state;
      case Call::EstimateStatistics: return statistics();
      case Call::ListRuntimeFilterColumns: return encode_paths(runtime_filter_columns());
      case Call::PushPredicates: advance(Step::Predicates); return push_predicates(request);
      case Call::PushAggregates: advance(Step::Aggregates); return applied(push_aggregates(request));
      case Call::PushTopN: advance(Step::Limit); return applied(push_top_n(request));
      case Call::PushLimit: advance(Step::Limit); return applied(push_limit(request));
      case Call::PruneColumns: advance(Step::Columns); return applied(prune_columns(request));
      case Call::PruneFields: advance(Step::Fields); return applied(prune_fields(request));
      default: refuse(call);
    }
  }

  wire::Builder layout() override { return encode_layout(layout_, partitions_, *schema_); }

 private:
  /// Of the pushdown, in the contract's order.
  enum class Step : std::uint8_t { None, Predicates, Aggregates, Limit, Columns, Fields, Done };

  void advance(Step step) {
    if (step <= step_) {
      fail(
          "predicates, aggregates, an order or a limit, columns and fields come once each, in that order, "
          "before the plan. Nothing follows accepted aggregates");
    }
    step_ = step;
  }

  static wire::Builder applied(bool answer) { return wire::Builder().boolean(wire::only_field, answer); }

  ScanRequest agreed() const { return scan_request(wire::Message(terms_.str())); }

  wire::Builder push_predicates(const wire::Message& request) {
    wire::Builder reply;
    for (const auto json : request.repeated_bytes(wire::only_field)) {
      const auto use = offer_predicate(json);
      if (use != PredicateUse::Unused) terms_.bytes(State::Predicates, json);
      reply.integer(wire::only_field, static_cast<int>(use));
    }
    return reply;
  }

  PredicateUse offer_predicate([[maybe_unused]] std::string_view json) {
    if constexpr (requires { &S::accept_predicate; }) {
      if (const auto predicate = parse_offered(json)) return source_.accept_predicate(*predicate, *schema_);
    }
    return PredicateUse::Unused;
  }

  bool push_aggregates([[maybe_unused]] const wire::Message& request) {
    if constexpr (AggregatePushdown<S>) {
      const auto aggregation = decode_aggregation(request);
      if (!aggregation) return false;
      // The source sees only columns that exist and suit their functions.
      aggregation->schema(*schema_);
      if (source_.accept_aggregation(*aggregation, agreed())) {
        terms_.bytes(State::Aggregation, request.str());
        step_ = Step::Done;
        return true;
      }
    }
    return false;
  }

  bool push_top_n([[maybe_unused]] const wire::Message& request) {
    if constexpr (TopNPushdown<S>) {
      if (source_.accept_top_n(decode_top_n(request, *schema_), agreed())) {
        terms_.bytes(State::TopN, request.str());
        return true;
      }
    }
    return false;
  }

  bool push_limit([[maybe_unused]] const wire::Message& request) {
    if constexpr (requires { &S::accept_limit; }) {
      const std::int64_t limit = request.int32(wire::only_field);
      if (limit >= 0 && source_.accept_limit(limit)) {
        terms_.boolean(State::Limited, true).integer(State::Limit, limit);
        return true;
      }
    }
    return false;
  }

  bool prune_columns([[maybe_unused]] const wire::Message& request) {
    if constexpr (requires { &S::accept_columns; }) {
      auto terms = terms_;
      arrow::FieldVector fields;
      for (const auto name : request.repeated_bytes(wire::only_field)) {
        const auto positions = schema_->GetAllFieldIndices(std::string(name));
        if (positions.empty()) fail("there is no column '", name, "'");
        // A name cannot choose between two columns, so the host gets them all.
        if (positions.size() > 1) return false;
        fields.push_back(schema_->field(positions[0]));
        terms.integer(State::Projection, positions[0]);
      }
      if (source_.accept_columns(*arrow::schema(std::move(fields)))) {
        terms_ = terms.boolean(State::Pruned, true);
        return true;
      }
    }
    return false;
  }

  bool prune_fields([[maybe_unused]] const wire::Message& request) {
    if constexpr (FieldPushdown<S>) {
      const auto fields = EncodedSchema::in_request<wire::PruneFields>(request, types_);
      const auto pruned = fields.decode();
      if (pruned->field_names() != agreed().schema->field_names())
        fail("the pruned fields are not those of the selected columns");
      if (source_.accept_fields(*pruned)) {
        terms_.message(State::PrunedFields, fields.terms());
        return true;
      }
    }
    return false;
  }

  std::vector<ColumnPath> runtime_filter_columns() {
    if constexpr (requires { &S::runtime_filter_columns; }) return source_.runtime_filter_columns(*schema_);
    std::vector<ColumnPath> columns;
    for (const auto& field : schema_->fields()) columns.push_back({field->name()});
    return columns;
  }

  wire::Builder statistics() {
    if constexpr (requires { &S::statistics; }) return encode_statistics(source_.statistics(agreed()));
    return {};
  }

  const PlanReplies& plan() {
    step_ = Step::Done;
    return plan_.get([&] {
      const auto request = agreed();
      auto planned = source_.plan(request);
      layout_ = std::move(planned.layout);
      partitions_ = planned.partitions.size();
      return plan_replies(S::name, Capability::Scan, planned, terms_);
    });
  }

  S source_;
  std::shared_ptr<arrow::Schema> schema_;
  Types types_;
  wire::Builder terms_;
  Step step_ = Step::None;
  Once<PlanReplies> plan_;
  /// Of the plan.
  Layout layout_;
  std::size_t partitions_ = 0;
};

}  // namespace nativesource::detail
