// The handle that answers for a source's capabilities, schema, file format and catalog.
#pragma once

#include "nativesource/objects/catalog_calls.h"
#include "nativesource/objects/file_format.h"
#include "nativesource/objects/object.h"
#include "nativesource/source.h"

namespace nativesource::detail {

template <class S>
bool offers(S& source, Capability capability) {
  constexpr Operations operations = S::operations;
  bool declared = false;
  switch (capability) {
    case Capability::Scan: declared = operations.scan; break;
    case Capability::MicroBatch: declared = operations.micro_batch; break;
    case Capability::BatchWrite: declared = operations.batch_write; break;
    case Capability::StreamingWrite: declared = operations.streaming_write; break;
    case Capability::Truncate:
      declared = operations.truncate &&
                 (offers(source, Capability::BatchWrite) || offers(source, Capability::StreamingWrite));
      break;
    case Capability::ExactFilters:
      declared = operations.exact_filters && offers(source, Capability::Scan);
      break;
    case Capability::AdmissionControl:
      declared = operations.admission_control && offers(source, Capability::MicroBatch);
      break;
    case Capability::FileRead: declared = operations.file_read; break;
    case Capability::FileWrite: declared = operations.file_write; break;
    case Capability::Catalog: declared = operations.catalog; break;
    case Capability::NestedFields:
      declared = operations.nested_fields && offers(source, Capability::Scan);
      break;
    case Capability::Aggregates: declared = operations.aggregates && offers(source, Capability::Scan); break;
    case Capability::TopN: declared = operations.top_n && offers(source, Capability::Scan); break;
    case Capability::RuntimeFilters:
      declared = operations.runtime_filters &&
                 (offers(source, Capability::Scan) || offers(source, Capability::FileRead));
      break;
    case Capability::PartitionAttributes:
      declared = operations.partition_attributes && offers(source, Capability::Scan);
      break;
  }
  // Looking for the name alone makes a wrong signature a compile error, not a member that is ignored.
  if constexpr (requires { &S::supports; }) {
    return declared && source.supports(capability);
  } else {
    return declared;
  }
}

[[noreturn]] inline void unsupported(std::string_view source, Capability capability) {
  constexpr std::array names{"batch reads",       "streaming reads", "batch writes",
                             "streaming writes",  "overwriting",     "exact filters",
                             "admission control", "reading files",   "writing files"};
  fail("the source '", source, "' does not support ", names.at(static_cast<std::size_t>(capability) - 1));
}

template <class S>
S& require(S& source, Capability capability) {
  if (!offers(source, capability)) unsupported(S::name, capability);
  return source;
}

template <class S>
Extensions extensions_of(S& source) {
  Extensions extensions;
  if constexpr (requires { &S::statistics; }) {
    if (offers(source, Capability::Scan)) extensions.insert(wire::Extension::Statistics);
  }
  const auto add = [&](Capability capability, int extension) {
    if (offers(source, capability)) extensions.insert(extension);
  };
  add(Capability::ExactFilters, wire::Extension::ExactFilters);
  add(Capability::AdmissionControl, wire::Extension::AdmissionControl);
  add(Capability::FileRead, wire::Extension::FileFormat);
  add(Capability::FileWrite, wire::Extension::FileFormat);
  add(Capability::Catalog, wire::Extension::Catalog);
  add(Capability::NestedFields, wire::Extension::NestedFields);
  add(Capability::Aggregates, wire::Extension::Aggregates);
  add(Capability::TopN, wire::Extension::TopN);
  add(Capability::RuntimeFilters, wire::Extension::RuntimeFilters);
  add(Capability::PartitionAttributes, wire::Extension::PartitionAttributes);
  return extensions;
}

template <class S>
constexpr std::span<const Metric> metrics_of() {
  if constexpr (requires { &S::metrics; }) return S::metrics;
  return {};
}

/// In lower case.
template <class S>
std::vector<std::string> secret_options_of() {
  std::vector<std::string> keys;
  if constexpr (requires { &S::secret_options; }) {
    for (const auto& key : S::secret_options) keys.push_back(lower_case(key));
  }
  return keys;
}

inline wire::Builder encode_metric(const Metric& metric) {
  return wire::Builder()
      .bytes(wire::Metric::Name, metric.name)
      .bytes(wire::Metric::Description, metric.description)
      .integer(wire::Metric::Unit, static_cast<int>(metric.unit))
      .integer(wire::Metric::Scope, static_cast<int>(metric.scope));
}

template <class S>
class DataSourceObject final : public Object {
 public:
  DataSourceObject(const Options& options, Types types) : source_(options), types_(types) {}

  Extensions extensions() override { return extensions_of(source_); }

  wire::Builder opened(const Extensions& in_force) override {
    using enum Capability;
    wire::Builder reply;
    for (const auto capability : {Scan, MicroBatch, BatchWrite, StreamingWrite, Truncate}) {
      if (offers(source_, capability))
        reply.integer(wire::OpenReply::Capabilities, static_cast<int>(capability));
    }
    if (in_force.contains(wire::Extension::Metrics)) {
      for (const auto& metric : metrics_of<S>())
        reply.message(wire::OpenReply::Metrics, encode_metric(metric));
    }
    if (in_force.contains(wire::Extension::Secrets)) {
      for (const auto& key : secret_options_of<S>()) reply.bytes(wire::OpenReply::SecretOptions, key);
    }
    if (in_force.contains(wire::Extension::FileFormat)) {
      reply.message(wire::OpenReply::FileFormat,
                    describe_format(source_)
                        .boolean(wire::FileFormat::Readable, offers(source_, FileRead))
                        .boolean(wire::FileFormat::Writable, offers(source_, FileWrite)));
    }
    return reply;
  }

  std::shared_ptr<arrow::Schema> infer_schema(int call, const wire::Message& request) override {
    if (call == wire::Call::InferFileSchema) return infer_file_schema(source_, request);
    if constexpr (requires { &S::schema; }) return source_.schema();
    return nullptr;
  }

  std::optional<wire::Builder> call(int call, const wire::Message& request) override {
    switch (call) {
      case wire::Call::PlanFileReads:
        if constexpr (FileRead<S>)
          return plan_file_reads(require(source_, Capability::FileRead), request, types_);
        unsupported(S::name, Capability::FileRead);
      case wire::Call::PlanFileWrites:
        if constexpr (FileWrite<S>)
          return plan_file_writes(require(source_, Capability::FileWrite), request, types_);
        unsupported(S::name, Capability::FileWrite);
      case wire::Call::ListNamespaces:
      case wire::Call::ListTables:
      case wire::Call::FindTable:
        if constexpr (S::operations.catalog && Catalog<S>) return catalog_call(source_, call, request);
        [[fallthrough]];
      default: refuse(call);
    }
  }

 private:
  S source_;
  Types types_;
};

}  // namespace nativesource::detail
