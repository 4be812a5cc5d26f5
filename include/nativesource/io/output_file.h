// Writing a file that is either finished or discarded.
#pragma once

#include <arrow/io/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "nativesource/io/host.h"

namespace nativesource::detail {

/// Only a `Close` that succeeds leaves a file. After a failure, an `Abort` or neither, there is none.
/// `Destination` has `append`, `finish` and `discard`.
template <class Destination>
class OutputFile final : public arrow::io::OutputStream {
 public:
  template <class... Arguments>
  explicit OutputFile(Arguments&&... arguments) : destination_(std::forward<Arguments>(arguments)...) {
    set_mode(arrow::io::FileMode::WRITE);
  }
  ~OutputFile() override { ARROW_UNUSED(Abort()); }

  using OutputStream::Write;

  arrow::Status Write(const void* data, std::int64_t length) override {
    ARROW_RETURN_NOT_OK(usable_);
    if (length < 0) return arrow::Status::Invalid("cannot write ", length, " bytes");
    const std::string_view bytes(static_cast<const char*>(data), length);
    if (pending_.size() + bytes.size() > buffer_size) ARROW_RETURN_NOT_OK(Flush());
    if (bytes.size() < buffer_size) {
      pending_ += bytes;
    } else {
      ARROW_RETURN_NOT_OK(abort_unless(destination_.append(bytes)));
    }
    position_ += length;
    return arrow::Status::OK();
  }

  arrow::Status Flush() override {
    if (!usable_.ok() || pending_.empty()) return usable_;
    auto status = destination_.append(pending_);
    pending_.clear();
    return abort_unless(std::move(status));
  }

  arrow::Status Close() override {
    if (finished_) return arrow::Status::OK();
    ARROW_RETURN_NOT_OK(Flush());
    ARROW_RETURN_NOT_OK(abort_unless(destination_.finish()));
    finished_ = true;
    usable_ = arrow::Status::Invalid("the file is closed");
    return arrow::Status::OK();
  }

  arrow::Status Abort() override {
    if (closed()) return arrow::Status::OK();
    usable_ = arrow::Status::Invalid("the file was aborted");
    return destination_.discard();
  }

  bool closed() const override { return !usable_.ok(); }
  arrow::Result<std::int64_t> Tell() const override { return position_; }

 private:
  static constexpr std::size_t buffer_size = std::size_t{256} << 10;

  arrow::Status abort_unless(arrow::Status status) {
    if (status.ok()) return status;
    ARROW_UNUSED(Abort());
    return usable_ = std::move(status);
  }

  Destination destination_;
  std::string pending_;
  std::int64_t position_ = 0;
  arrow::Status usable_;
  bool finished_ = false;
};

class HostDestination {
 public:
  HostDestination(HostFiles host, const wire::Message& created) : file_(host, created) {}

  arrow::Status append(std::string_view bytes) const {
    std::vector<NativeSourceBuffer> buffers;
    for (; !bytes.empty(); bytes.remove_prefix(buffers.back().length)) {
      buffers.push_back({reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data())),
                         std::min<std::int64_t>(std::ssize(bytes), NATIVESOURCE_MAX_BUFFER_BYTES)});
    }
    return file_.ask(wire::FileRequest::Write, {}, buffers);
  }

  arrow::Status finish() { return file_.close(wire::FileRequest::Finish); }
  arrow::Status discard() { return file_.close(); }

 private:
  HostFile file_;
};

class LocalDestination {
 public:
  LocalDestination(std::shared_ptr<arrow::io::FileOutputStream> file, std::string path)
      : file_(std::move(file)), path_(std::move(path)) {}

  arrow::Status append(std::string_view bytes) const {
    return named(file_->Write(bytes.data(), std::ssize(bytes)));
  }

  arrow::Status finish() const {
    while (::fsync(file_->file_descriptor()) != 0) {
      if (errno != EINTR) return named(arrow::Status::IOError(std::generic_category().message(errno)));
    }
    return named(file_->Close());
  }

  arrow::Status discard() const {
    ARROW_UNUSED(file_->Close());
    std::error_code error;
    if (std::error_code missing; std::filesystem::is_regular_file(path_, missing))
      std::filesystem::remove(path_, error);
    return error ? arrow::Status::IOError("cannot remove ", path_, ": ", error.message())
                 : arrow::Status::OK();
  }

 private:
  arrow::Status named(const arrow::Status& status) const {
    return status.ok() ? status : status.WithMessage("cannot write ", path_, ": ", status.message());
  }

  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::string path_;
};

}  // namespace nativesource::detail
