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
  BatchReaderObject(const Options& options, const EncodedSchema& schema)
      : source_(options), schema_(schema.decode()), terms_(schema.terms()) {
    require(source_, Capability::Scan);
  }

  Extensions extensions() override { return extensions_of(source_); }

  std::optional<wire::Builder> call(int call, const wire::Message& request) override {
    if (call == wire::Call::PlanPartitions) return plan().partitions;
    if (call == wire::Call::Serialize) return plan().state;
    if (call == wire::Call::EstimateStatistics) return statistics();
    if (call < wire::Call::PushPredicates || call > wire::Call::PruneColumns) refuse(call);
    if (plan_.started() || call <= last_push_)
      fail("predicates, a limit and columns come once each, in that order, before the plan");
    last_push_ = call;
    if (call == wire::Call::PushPredicates) return push_predicates(request);
    return wire::Builder().boolean(
        wire::only_field, call == wire::Call::PushLimit ? push_limit(request) : prune_columns(request));
  }

 private:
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

  wire::Builder statistics() {
    wire::Builder reply;
    if constexpr (requires { &S::statistics; }) {
      const Statistics estimate = source_.statistics(scan_request(wire::Message(terms_.str())));
      if (estimate.rows) reply.integer(wire::Statistics::Rows, saturate(*estimate.rows));
      if (estimate.bytes) reply.integer(wire::Statistics::Bytes, saturate(*estimate.bytes));
    }
    return reply;
  }

  const PlanReplies& plan() {
    return plan_.get([&] {
      const auto request = scan_request(wire::Message(terms_.str()));
      return plan_replies(S::name, Capability::Scan, source_.plan(request), terms_);
    });
  }

  S source_;
  std::shared_ptr<arrow::Schema> schema_;
  wire::Builder terms_;
  int last_push_ = 0;
  Once<PlanReplies> plan_;
};

}  // namespace nativesource::detail
