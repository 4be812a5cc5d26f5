// The handle that plans micro-batches.
#pragma once

#include "nativesource/micro_batch.h"
#include "nativesource/objects/data_source.h"
#include "nativesource/objects/state.h"

namespace nativesource::detail {

template <class S>
using StreamOf = decltype(std::declval<S&>().stream(std::declval<const ScanRequest&>()));

template <class S, class Offset = const typename StreamOf<S>::Offset&>
using StreamReaderOf = typename decltype(std::declval<StreamOf<S>&>().plan(std::declval<Offset>(),
                                                                           std::declval<Offset>()))::Reader;

template <class S>
class StreamReaderObject final : public Object {
 public:
  StreamReaderObject(const Options& options, const EncodedSchema& schema)
      : source_(options),
        request_(schema.decode()),
        stream_(require(source_, Capability::MicroBatch).stream(request_)),
        terms_(schema.terms()) {}

  Extensions extensions() override { return extensions_of(source_); }

  std::optional<wire::Builder> call(int call, const wire::Message& request) override {
    switch (call) {
      case wire::Call::InitialOffset: return offset_reply(stream_.initial_offset());
      case wire::Call::LatestOffset: return offset_reply(stream_.latest_offset());
      case wire::Call::PlanStreamPartitions: return plan(request);
      case wire::Call::Serialize:
        if (!state_) fail("no micro-batch is planned");
        return state_;
      case wire::Call::CommitOffset:
        if constexpr (requires { &StreamOf<S>::commit; })
          stream_.commit(parse_offset(request.bytes(wire::only_field)));
        return std::nullopt;
      case wire::Call::LimitRange: return limit_range(request);
      default: refuse(call);
    }
  }

 private:
  using Offset = typename StreamOf<S>::Offset;

  /// Keys are sorted, so equal offsets have equal text.
  static wire::Builder offset_reply(const Offset& offset) {
    const auto document = to_document(offset);
    const auto text = document.dump();
    if (nlohmann::json::parse(text) != document)
      fail("the offset ", text, " loses a value in JSON, such as NaN");
    return bytes_reply(text);
  }

  static Offset parse_offset(std::string_view text) {
    return with_context(concatenate("the offset ", text, " is not one of this source"),
                        [&] { return from_document<Offset>(nlohmann::json::parse(text)); });
  }

  wire::Builder limit_range([[maybe_unused]] const wire::Message& request) {
    if constexpr (AdmissionControl<StreamOf<S>>) {
      const auto max_rows = request.int64(wire::LimitRange::MaxRows);
      if (max_rows < 1) fail("expected a limit of 1 row or more but found ", max_rows);
      return offset_reply(stream_.limit_range(parse_offset(request.bytes(wire::LimitRange::Start)),
                                              parse_offset(request.bytes(wire::LimitRange::End)), max_rows));
    }
    refuse(wire::Call::LimitRange);
  }

  wire::Builder plan(const wire::Message& request) {
    const std::string start(request.bytes(wire::PlanStreamPartitions::Start));
    const std::string end(request.bytes(wire::PlanStreamPartitions::End));
    if (!state_ || start != start_ || end != end_) {
      state_.reset();
      auto planned = stream_.plan(parse_offset(start), parse_offset(end));
      auto replies = plan_replies(S::name, Capability::MicroBatch, std::move(planned), terms_);
      state_ = std::move(replies.state);
      partitions_ = std::move(replies.partitions);
      start_ = start;
      end_ = end;
    }
    return partitions_;
  }

  S source_;
  const ScanRequest request_;
  StreamOf<S> stream_;
  wire::Builder terms_;
  /// The last plan, since a host may ask for one range several times.
  std::optional<wire::Builder> state_;
  wire::Builder partitions_;
  std::string start_;
  std::string end_;
};

}  // namespace nativesource::detail
