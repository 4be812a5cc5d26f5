// The handle that answers for a source's capabilities and schema.
#pragma once

#include "nativesource/objects/object.h"
#include "nativesource/schema/codec.h"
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
  }
  // Looking for the name alone makes a wrong signature a compile error, not a member that is ignored.
  if constexpr (requires { &S::supports; }) {
    return declared && source.supports(capability);
  } else {
    return declared;
  }
}

[[noreturn]] inline void unsupported(std::string_view source, Capability capability) {
  constexpr std::array names{"batch reads", "streaming reads", "batch writes", "streaming writes",
                             "overwriting"};
  fail("the source '", source, "' does not support ", names.at(static_cast<std::size_t>(capability) - 1));
}

template <class S>
S& require(S& source, Capability capability) {
  if (!offers(source, capability)) unsupported(S::name, capability);
  return source;
}

template <class S>
class DataSourceObject final : public Object {
 public:
  explicit DataSourceObject(const Options& options) : source_(options) {}

  wire::Builder opened() override {
    using enum Capability;
    wire::Builder reply;
    for (const auto capability : {Scan, MicroBatch, BatchWrite, StreamingWrite, Truncate}) {
      if (offers(source_, capability))
        reply.integer(wire::OpenReply::Capabilities, static_cast<int>(capability));
    }
    return reply;
  }

  std::optional<wire::Builder> call(int call, const wire::Message& /*request*/) override {
    if (call != wire::Call::InferSchema) refuse(call);
    wire::Builder reply;
    if constexpr (requires { &S::schema; }) {
      const std::shared_ptr<arrow::Schema> schema = source_.schema();
      if (schema) reply.message(wire::only_field, encode_fields(schema->fields()));
    }
    return reply;
  }

 private:
  S source_;
};

}  // namespace nativesource::detail
