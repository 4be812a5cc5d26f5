// The data file that one task writes.
#pragma once

#include <nativesource/nativesource.h>

#include <iomanip>
#include <optional>
#include <random>
#include <sstream>

#include "encoder.h"
#include "file.h"

namespace cpp_jsonl {

/// A commit message. A task without rows has no file.
struct Part {
  std::string file;
  std::uintmax_t bytes = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Part, file, bytes)
};

class PartWriter {
 public:
  PartWriter(const fs::path& directory, const ns::DataWriterRequest& request)
      : path_(directory / unique_name(request)) {
    // A batch overwrite has no epoch. Its files, even empty ones, show that it was committed before.
    if (!request.epoch && request.write.mode == ns::WriteMode::Truncate) file();
  }
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter() { abort(); }

  void write(const ns::Batch& batch) {
    constexpr std::size_t flush_size = std::size_t{256} << 10;
    const auto rows = arrow::ArrayData::Make(arrow::struct_(batch->schema()->fields()), batch->num_rows(),
                                             {nullptr}, batch->column_data(), 0);
    const Encoder encoder(*rows);
    for (std::int64_t row = 0; row < rows->length; ++row) {
      encoder.write(row, output_);
      output_.append("\n");
      if (output_.text().size() >= flush_size) flush();
    }
  }

  Part commit() {
    flush();
    if (!file_) return {};
    file_->sync();
    sync_directory(path_.parent_path());
    file_.reset();
    return {path_.filename(), bytes_};
  }

  void abort() noexcept {
    if (!file_) return;
    file_.reset();
    ::unlink(path_.c_str());
  }

 private:
  /// Attempts of one partition, in any process and after any restart, must not share a file.
  static std::string unique_name(const ns::DataWriterRequest& request) {
    std::ostringstream name;
    name << "part-" << std::setfill('0');
    if (request.epoch) name << std::setw(10) << *request.epoch << '-';
    name << std::setw(5) << request.task.partition_id << '-' << std::hex;
    std::random_device random;
    for (int i = 0; i < 4; ++i) name << std::setw(8) << random();
    return name.str() + ".jsonl";
  }

  const File& file() {
    if (file_) return *file_;
    create_durable_directory(path_.parent_path());
    return file_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL);
  }

  void flush() {
    if (output_.text().empty()) return;
    file().write(output_.text());
    bytes_ += output_.text().size();
    output_.clear();
  }

  fs::path path_;
  /// Open until the commit.
  std::optional<File> file_;
  Output output_;
  std::uintmax_t bytes_ = 0;
};

struct PartFactory {
  std::string directory;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(PartFactory, directory)

  PartWriter open(const ns::DataWriterRequest& request) const { return {directory, request}; }
};

}  // namespace cpp_jsonl
