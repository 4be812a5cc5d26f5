// The data file that one task writes.
#pragma once

#include <nativesource/nativesource.h>

#include <iomanip>
#include <optional>
#include <random>
#include <sstream>

#include "lines.h"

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
      : path_(directory / unique_name(request)),
        lines_(request.task, [this]() -> const File& { return file(); }) {
    // A batch overwrite has no epoch. Its files, even empty ones, show that it was committed before.
    if (!request.epoch && request.write.mode == ns::WriteMode::Truncate) file();
  }
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter() { abort(); }

  void write(const ns::Batch& batch) { lines_.write(batch); }

  Part commit() {
    lines_.flush();
    if (!file_) return {};
    lines_.sync();
    sync_directory(path_.parent_path());
    file_.reset();
    return {path_.filename(), lines_.bytes()};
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

  fs::path path_;
  /// Open until the commit.
  std::optional<File> file_;
  LineWriter lines_;
};

struct PartFactory {
  std::string directory;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(PartFactory, directory)

  PartWriter open(const ns::DataWriterRequest& request) const { return {directory, request}; }
};

}  // namespace cpp_jsonl
