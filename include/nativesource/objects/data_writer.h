// The handle that writes one partition.
#pragma once

#include <arrow/c/bridge.h>

#include "nativesource/batch/conformer.h"
#include "nativesource/objects/writer.h"

namespace nativesource::detail {

template <class Factory>
class DataWriterObject final : public Object {
 public:
  DataWriterObject(Factory factory, DataWriterRequest request, Extensions extensions = {})
      : factory_(std::move(factory)),
        request_(std::move(request)),
        extensions_(std::move(extensions)),
        conformer_(request_.write.schema, Conformer::Receiver::Plain),
        writer_(factory_.open(request_)) {}

  Extensions extensions() override { return extensions_; }

  /// The SDK pulls the input itself, so a source never sees an error that it could swallow.
  void write(ArrowArrayStream& in) override {
    check_usable();
    if (message_.started()) fail("the data writer takes no rows after its commit");
    try {
      const auto input =
          with_context("the input failed", [&] { return unwrap(arrow::ImportRecordBatchReader(&in)); });
      while (const auto batch = with_context("the input failed", [&] { return unwrap(input->Next()); })) {
        request_.task.check_cancelled();
        writer_.write(conformer_.conform(*batch));
      }
    } catch (...) {
      failure_ = current_error();
      throw;
    }
  }

  std::optional<wire::Builder> call(int call, const wire::Message& /*request*/) override {
    if (call == wire::Call::CommitDataWriter) {
      check_usable();
      return bytes_reply(message_.get([&] { return serialize(writer_.commit()); }));
    }
    if (call != wire::Call::AbortDataWriter) refuse(call);
    if (message_.succeeded()) fail("a data writer cannot be aborted after its commit");
    if (!std::exchange(aborted_, true)) writer_.abort();
    return std::nullopt;
  }

 private:
  void check_usable() const {
    if (aborted_) fail("the data writer was aborted");
    if (failure_) fail("an earlier write failed: ", *failure_);
  }

  Factory factory_;
  const DataWriterRequest request_;
  Extensions extensions_;
  Conformer conformer_;
  DataWriterOf<Factory> writer_;
  Once<std::string> message_;
  std::optional<std::string> failure_;
  bool aborted_ = false;
};

}  // namespace nativesource::detail
