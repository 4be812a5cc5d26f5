// An object with the extensions that are in force for it.
#pragma once

#include <memory>

#include "nativesource/metric.h"
#include "nativesource/objects/object.h"
#include "nativesource/objects/state.h"
#include "nativesource/schema/arrow_codec.h"
#include "nativesource/schema/codec.h"

namespace nativesource::detail {

/// What the host's pointer stands for.
class Handle {
 public:
  /// Only a partition reader or a data writer has `counters`. `offered` has Arrow's types, the host's
  /// files, runtime filters and secrets only if the source takes them.
  Handle(std::unique_ptr<Object> object, const Extensions& offered, std::span<const Metric> metrics,
         std::shared_ptr<Counters> counters, const Options& secrets)
      : object_(std::move(object)), counters_(std::move(counters)), extensions_(object_->extensions()) {
    extensions_.insert({wire::Extension::Encodings, wire::Extension::ArrowTypes, wire::Extension::HostFiles,
                        wire::Extension::Secrets});
    if (!metrics.empty()) extensions_.insert(wire::Extension::Metrics);
    std::erase_if(extensions_, [&](int extension) { return !offered.contains(extension); });
    if (!extensions_.contains(wire::Extension::Secrets))
      carried_ = encode_map(State::Secrets, secrets.entries());
  }

  Object& object() const { return *object_; }

  /// The OpenReply with its companion.
  wire::Builder opened() const {
    auto reply = object_->opened(extensions_);
    for (const int extension : extensions_) reply.integer(wire::OpenReply::Extensions, extension);
    return reply;
  }

  /// Answers a CallRequest with its companion.
  wire::Builder call(const wire::Message& request) const {
    const int call = number_of(request);
    if (call == wire::Call::InferSchema || call == wire::Call::InferFileSchema)
      return schema_reply(call, object_->infer_schema(call, request.message(call)));
    wire::Builder reply;
    if (call == wire::Call::ReportMetrics && counters_) return reply.message(call, metric_values());
    if (const auto answer = object_->call(call, request.message(call)))
      reply.message(call, gives_state(call) ? with_secrets(*answer) : *answer);
    if (call == wire::Call::PlanPartitions && extensions_.contains(wire::Extension::PartitionAttributes)) {
      if (const auto layout = object_->layout(); !layout.str().empty())
        reply.message(wire::Call::Layout, layout);
    }
    if (call == wire::Call::CommitDataWriter && extensions_.contains(wire::Extension::Metrics))
      reply.message(wire::Call::FinalMetrics, metric_values());
    return reply;
  }

 private:
  int number_of(const wire::Message& request) const {
    const int call = request.one_of(wire::Call::InferSchema, wire::Call::AbortDataWriter);
    const int added = request.one_of(wire::Call::EstimateStatistics, wire::Call::ListRuntimeFilterColumns);
    if (call == 0 && added == 0) fail("the request names no call that this library knows");
    if (added == 0) return call;
    if (call != 0) fail("the request names two calls");
    if (!extensions_.contains(extension_of(added)))
      fail("the extension of the call numbered ", added, " is not in force for this handle");
    return added;
  }

  static int extension_of(int call) {
    switch (call) {
      case wire::Call::EstimateStatistics: return wire::Extension::Statistics;
      case wire::Call::ReportMetrics: return wire::Extension::Metrics;
      case wire::Call::LimitRange: return wire::Extension::AdmissionControl;
      case wire::Call::ListNamespaces:
      case wire::Call::ListTables:
      case wire::Call::FindTable: return wire::Extension::Catalog;
      case wire::Call::PruneFields: return wire::Extension::NestedFields;
      case wire::Call::PushAggregates: return wire::Extension::Aggregates;
      case wire::Call::PushTopN: return wire::Extension::TopN;
      case wire::Call::ListRuntimeFilterColumns: return wire::Extension::RuntimeFilters;
      default: return wire::Extension::FileFormat;
    }
  }

  static bool gives_state(int call) {
    return call == wire::Call::Serialize || call == wire::Call::PlanFileReads ||
           call == wire::Call::PlanFileWrites;
  }

  wire::Builder with_secrets(const wire::Builder& reply) const {
    return bytes_reply(std::string(wire::Message(reply.str()).bytes(wire::only_field)) + carried_.str());
  }

  wire::Builder schema_reply(int call, const std::shared_ptr<arrow::Schema>& schema) const {
    wire::Builder reply;
    if (!schema) return reply.message(call, {});
    reply.message(call, wire::Builder().message(wire::only_field, encode_fields(schema->fields())));
    if (extensions_.contains(wire::Extension::ArrowTypes))
      reply.message(wire::Call::ArrowSchema, encode_arrow_schema(*schema));
    return reply;
  }

  wire::Builder metric_values() const {
    wire::Builder values;
    for (const auto& [name, counter] : counters_->all()) {
      values.message(wire::only_field, wire::Builder()
                                           .bytes(wire::MapEntry::Key, name)
                                           .integer(wire::MapEntry::Value, saturate(counter.total())));
    }
    return values;
  }

  std::unique_ptr<Object> object_;
  std::shared_ptr<Counters> counters_;
  Extensions extensions_;
  /// The last fields of each state: the secrets, if the host cannot supply them to the tasks.
  wire::Builder carried_;
};

}  // namespace nativesource::detail
