// The handle that coordinates a write.
#pragma once

#include "nativesource/log.h"
#include "nativesource/objects/data_source.h"
#include "nativesource/objects/state.h"
#include "nativesource/write.h"

namespace nativesource::detail {

template <class S>
using WriterOf = decltype(std::declval<S&>().writer(std::declval<const WriteRequest&>()));

inline WriteRequest write_request(const EncodedSchema& schema, int mode, std::string_view query_id) {
  if (mode != 0 && mode != 1) fail("unknown write mode ", mode);
  return {schema.decode(), static_cast<WriteMode>(mode), std::string(query_id)};
}

inline std::optional<std::int64_t> epoch_of(const WriteRequest& request, std::int64_t epoch_id) {
  if (request.query_id.empty()) return std::nullopt;
  if (epoch_id < 0) fail("a streaming write needs an epoch, but found ", epoch_id);
  return epoch_id;
}

template <class S>
class WriterObject final : public Object {
 public:
  WriterObject(const Options& options, const EncodedSchema& schema, const wire::Message& open)
      : source_(options),
        request_(write_request(schema, open.int32(wire::Coordinator::Mode),
                               open.bytes(wire::Coordinator::QueryId))),
        writer_(open_writer()),
        terms_(schema.terms()) {
    terms_.integer(State::Mode, static_cast<int>(request_.mode)).bytes(State::QueryId, request_.query_id);
  }

  std::optional<wire::Builder> call(int call, const wire::Message& request) override {
    switch (call) {
      case wire::Call::Serialize:
        return state_.get(
            [&] { return state_reply(S::name, operation(), serialize(writer_.factory()), terms_); });
      case wire::Call::Commit: commit(request); return std::nullopt;
      case wire::Call::Abort: abort(request); return std::nullopt;
      default: refuse(call);
    }
  }

 private:
  using Message = MessageOf<WriterOf<S>>;

  Capability operation() const {
    return request_.query_id.empty() ? Capability::BatchWrite : Capability::StreamingWrite;
  }

  WriterOf<S> open_writer() {
    require(source_, operation());
    if (request_.mode == WriteMode::Truncate) require(source_, Capability::Truncate);
    return source_.writer(request_);
  }

  static Message decode(const wire::Message& task, std::size_t partition) {
    if (!task.boolean(wire::TaskMessage::Committed)) fail("partition ", partition, " was not committed");
    return deserialize<Message>(concatenate("the commit message of partition ", partition),
                                task.bytes(wire::TaskMessage::Message));
  }

  void commit(const wire::Message& call) {
    CommitRequest<Message> request{epoch_of(request_, call.int64(wire::Outcome::EpochId)), {}};
    for (const auto bytes : call.repeated_bytes(wire::Outcome::Messages)) {
      request.messages.push_back(decode(wire::Message(bytes), request.messages.size()));
    }
    writer_.commit(request);
  }

  /// One bad message must not keep the source from cleaning up after the others.
  void abort(const wire::Message& call) {
    AbortRequest<Message> request{epoch_of(request_, call.int64(wire::Outcome::EpochId)), {}};
    for (const auto bytes : call.repeated_bytes(wire::Outcome::Messages)) {
      auto& message = request.messages.emplace_back();
      try {
        const wire::Message task(bytes);
        if (task.boolean(wire::TaskMessage::Committed))
          message.emplace(decode(task, request.messages.size() - 1));
      } catch (const Error& error) {
        log(Level::Warn, "aborting without ", error.message());
      }
    }
    writer_.abort(request);
  }

  S source_;
  const WriteRequest request_;
  WriterOf<S> writer_;
  wire::Builder terms_;
  Once<wire::Builder> state_;
};

}  // namespace nativesource::detail
