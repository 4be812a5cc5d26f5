// Asking the host for its files, as nativesource_files.proto describes.
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "nativesource/wire/fields.h"
#include "nativesource/wire/protobuf.h"
#include "nativesource_files.h"

namespace nativesource {

/// Why the host did not do what it was asked. The numbers are those of the contract.
enum class HostFailure : std::uint8_t {
  Other,
  NotFound,
  AlreadyExists,
  AccessDenied,
  Unsupported,
  Cancelled
};

namespace detail {

struct HostFailureDetail final : arrow::StatusDetail {
  static constexpr const char* id = "nativesource::HostFailure";

  explicit HostFailureDetail(HostFailure kind) : kind(kind) {}
  const char* type_id() const override { return id; }
  std::string ToString() const override { return "a failure of the host's file system"; }

  HostFailure kind;
};

inline arrow::Status host_status(HostFailure kind, std::string_view message) {
  return {kind == HostFailure::Cancelled ? arrow::StatusCode::Cancelled : arrow::StatusCode::IOError,
          std::string(message), std::make_shared<HostFailureDetail>(kind)};
}

/// One handle's way to its host. Any thread may use it, also once the handle is closed.
struct HostFiles {
  NativeSourceFileCall function = nullptr;
  std::int64_t context = 0;

  bool operator==(const HostFiles&) const = default;

  /// Returns a FileReply that has no failure.
  arrow::Result<std::string> ask(int kind, const wire::Builder& fields,
                                 std::span<const NativeSourceBuffer> buffers = {}) const {
    if (function == nullptr) {
      return host_status(HostFailure::Unsupported,
                         "expected a local path or a file: URI, since the source lacks `.host_files` or its "
                         "host lends none");
    }
    const auto request = wire::Builder().message(kind, fields).str();
    std::optional<std::string> reply;
    const int status = function(context, reinterpret_cast<const std::uint8_t*>(request.data()),
                                std::ssize(request), buffers.data(), std::ssize(buffers), keep, &reply);
    if (status != 0 || !reply)
      return host_status(HostFailure::Other, "the host did not answer a file request");
    try {
      ARROW_RETURN_NOT_OK(failure_in(wire::Message(*reply)));
    } catch (const Error& error) {
      return host_status(HostFailure::Other, "the host's reply to a file request: " + error.message());
    }
    return *std::move(reply);
  }

 private:
  /// No exception may pass through the host's frames.
  static void keep(void* sink, const std::uint8_t* data, std::int64_t length) noexcept {
    auto& reply = *static_cast<std::optional<std::string>*>(sink);
    try {
      reply.emplace(data, data + length);
    } catch (const std::exception&) {
      reply.reset();
    }
  }

  static arrow::Status failure_in(const wire::Message& reply) {
    using Reply = wire::FileReply;
    if (reply.one_of(Reply::Failure, Reply::Failure) == 0) return arrow::Status::OK();
    const auto failure = reply.message(Reply::Failure);
    const int kind = failure.int32(wire::FileFailure::Kind);
    const bool is_known = kind >= 0 && kind <= static_cast<int>(HostFailure::Cancelled);
    return host_status(is_known ? static_cast<HostFailure>(kind) : HostFailure::Other,
                       failure.bytes(wire::FileFailure::Message));
  }
};

/// A file that the host has opened or created. The host closes it when this goes.
class HostFile {
 public:
  HostFile(HostFiles host, const wire::Message& reply)
      : host_(host), number_(reply.int64(wire::FileReply::File)) {}
  HostFile(const HostFile&) = delete;
  HostFile& operator=(const HostFile&) = delete;
  ~HostFile() { ARROW_UNUSED(close()); }

  arrow::Status ask(int kind, wire::Builder fields = {},
                    std::span<const NativeSourceBuffer> buffers = {}) const {
    return host_.ask(kind, fields.integer(wire::FileTransfer::File, number_), buffers).status();
  }

  /// `kind` is Close or Finish. Only the first call does anything.
  arrow::Status close(int kind = wire::FileRequest::Close) {
    return closed_.exchange(true) ? arrow::Status::OK() : ask(kind);
  }

  bool closed() const { return closed_; }

 private:
  HostFiles host_;
  std::int64_t number_;
  std::atomic<bool> closed_ = false;
};

}  // namespace detail

/// What went wrong, if a status came from the host. That says nothing of a file's bytes, so a reader that
/// skips damaged files must fail instead. Keep the status's message in the error: the host finds its own
/// exception by it.
inline std::optional<HostFailure> host_failure(const arrow::Status& status) {
  using Detail = detail::HostFailureDetail;
  if (!status.detail() || status.detail()->type_id() != std::string_view(Detail::id)) return std::nullopt;
  return static_cast<const Detail&>(*status.detail()).kind;
}

}  // namespace nativesource
