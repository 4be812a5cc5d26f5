// Reading a file of the host.
#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>
#include <arrow/util/thread_pool.h>

#include <algorithm>
#include <vector>

#include "nativesource/io/host.h"

namespace nativesource::detail {

/// One version of a file. The host reads straight into Arrow's buffers.
class HostInputFile final : public arrow::io::RandomAccessFile {
  using Bytes = std::shared_ptr<arrow::Buffer>;
  using Range = arrow::io::ReadRange;

 public:
  HostInputFile(HostFiles host, const wire::Message& opened, std::string location)
      : file_(host, opened),
        location_(std::move(location)),
        size_(opened.message(wire::FileReply::Entries).int64(wire::FileEntry::Size)) {}

  arrow::Status Close() override { return file_.close(); }
  bool closed() const override { return file_.closed(); }
  arrow::Result<std::int64_t> GetSize() override { return size_; }
  arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Status Seek(std::int64_t position) override {
    ARROW_RETURN_NOT_OK(fit({position, 0}, true));
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t length, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto count, ReadAt(position_, length, out));
    position_ += count;
    return count;
  }

  arrow::Result<Bytes> Read(std::int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(auto bytes, ReadAt(position_, length));
    position_ += bytes->size();
    return bytes;
  }

  using RandomAccessFile::ReadAt;
  using RandomAccessFile::ReadManyAsync;

  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t length, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const auto range, fit({position, length}, true));
    ARROW_RETURN_NOT_OK(fill({{range, static_cast<std::uint8_t*>(out)}}));
    return range.length;
  }

  arrow::Result<Bytes> ReadAt(std::int64_t position, std::int64_t length) override {
    ARROW_ASSIGN_OR_RAISE(auto all, fetch(io_context().pool(), {{position, length}}, true));
    return std::move(all[0]);
  }

  /// A range that the file does not have in full fails them all.
  std::vector<arrow::Future<Bytes>> ReadManyAsync(const arrow::io::IOContext& context,
                                                  const std::vector<Range>& ranges) override {
    auto all = arrow::DeferNotOk(context.executor()->Submit(
        context.stop_token(), [this, alive = shared_from_this(), pool = context.pool(), ranges] {
          return fetch(pool, ranges, false);
        }));
    std::vector<arrow::Future<Bytes>> futures;
    for (std::size_t i = 0; i < ranges.size(); ++i)
      futures.push_back(all.Then([i](const std::vector<Bytes>& pieces) { return pieces[i]; }));
    return futures;
  }

 private:
  struct Target {
    Range range;
    std::uint8_t* data;
  };

  /// The part of a range that the file has.
  arrow::Result<Range> fit(Range range, bool may_be_short) const {
    if (closed()) return arrow::Status::Invalid("cannot read ", location_, ": it is closed");
    if (range.offset < 0 || range.length < 0)
      return arrow::Status::Invalid("cannot read ", location_, " at a negative position or length");
    const auto length = std::clamp<std::int64_t>(size_ - range.offset, 0, range.length);
    if (length == range.length || may_be_short) return Range{range.offset, length};
    return arrow::Status::IOError(location_, " has ", size_, " bytes, so it has no ", range.length,
                                  " at offset ", range.offset);
  }

  /// One call, unless that would have too many buffers.
  arrow::Status fill(const std::vector<Target>& targets) const {
    wire::Builder offsets;
    std::vector<NativeSourceBuffer> buffers;
    const auto send = [&] {
      if (buffers.empty()) return arrow::Status::OK();
      return file_.ask(wire::FileRequest::Read, std::exchange(offsets, {}), std::exchange(buffers, {}));
    };
    for (const auto& [range, data] : targets) {
      for (std::int64_t done = 0; done < range.length; done += NATIVESOURCE_MAX_BUFFER_BYTES) {
        offsets.integer(wire::FileTransfer::Offsets, range.offset + done);
        buffers.push_back(
            {data + done, std::min<std::int64_t>(range.length - done, NATIVESOURCE_MAX_BUFFER_BYTES)});
        if (buffers.size() == NATIVESOURCE_MAX_BUFFER_COUNT) ARROW_RETURN_NOT_OK(send());
      }
    }
    return send();
  }

  arrow::Result<std::vector<Bytes>> fetch(arrow::MemoryPool* pool, const std::vector<Range>& ranges,
                                          bool may_be_short) const {
    std::vector<Bytes> all;
    std::vector<Target> targets;
    for (const auto wanted : ranges) {
      ARROW_ASSIGN_OR_RAISE(const auto range, fit(wanted, may_be_short));
      ARROW_ASSIGN_OR_RAISE(all.emplace_back(), arrow::AllocateBuffer(range.length, pool));
      targets.push_back({range, all.back()->mutable_data()});
    }
    ARROW_RETURN_NOT_OK(fill(targets));
    return all;
  }

  HostFile file_;
  std::string location_;
  std::int64_t size_;
  std::int64_t position_ = 0;
};

}  // namespace nativesource::detail
