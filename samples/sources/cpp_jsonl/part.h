// The data file that one task writes.
#pragma once

#include <nativesource/nativesource.h>

#include "lines.h"
#include "names.h"

namespace cpp_jsonl {

/// A commit message. A task without rows has no file.
struct Part {
  /// The name that the commit gives it.
  std::string file;
  std::uintmax_t bytes = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Part, file, bytes)
};

/// Its file exists from the start. So the abort of a write finds the file of a task that the host has
/// allowed to commit, even if that commit comes later and its message never arrives.
class PartWriter {
 public:
  PartWriter(const fs::path& directory, std::string name, const ns::DataWriterRequest& request)
      : name_(std::move(name)),
        path_(directory / staged_name(name_)),
        // A batch overwrite has no epoch. Its files, even empty ones, show that it was committed before.
        keeps_empty_file_(!request.epoch && request.write.mode == ns::WriteMode::Truncate),
        lines_(request.task, path_, O_EXCL) {}
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter() {
    if (!is_reported_) abort();
  }

  void write(const ns::Batch& batch) { lines_.write(batch); }

  Part commit() {
    lines_.flush();
    if (lines_.bytes() == 0 && !keeps_empty_file_) {
      abort();
      return {};
    }
    lines_.sync();
    sync_directory(path_.parent_path());
    is_reported_ = true;
    return {name_, lines_.bytes()};
  }

  void abort() const noexcept { ::unlink(path_.c_str()); }

 private:
  std::string name_;
  fs::path path_;
  bool keeps_empty_file_;
  bool is_reported_ = false;
  LineWriter lines_;
};

struct PartFactory {
  std::string directory;
  std::string write_id;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(PartFactory, directory, write_id)

  PartWriter open(const ns::DataWriterRequest& request) const {
    create_durable_directory(directory);
    return {directory, attempt_name(write_prefix(write_id, request.epoch), request.task.partition_id),
            request};
  }
};

}  // namespace cpp_jsonl
