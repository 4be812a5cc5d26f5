// The data file that one task writes.
#pragma once

#include <nativesource/nativesource.h>

#include <unordered_set>

#include "lines.h"
#include "manifest.h"
#include "pending.h"

namespace cpp_jsonl {

/// A commit message. A task without rows has no file.
struct Part {
  /// The name that the commit gives it.
  std::string file;
  std::uintmax_t bytes = 0;
  /// Empty in the messages of release 0.1.0.
  std::string write_id;

  friend void to_json(nlohmann::json& json, const Part& part) {
    json = {{"file", part.file}, {"bytes", part.bytes}, {"write_id", part.write_id}};
  }
  friend void from_json(const nlohmann::json& json, Part& part) {
    json.at("file").get_to(part.file);
    json.at("bytes").get_to(part.bytes);
    part.write_id = json.value("write_id", "");
  }
};

/// Each file once.
inline std::vector<Part> with_files(const std::vector<Part>& messages) {
  std::unordered_set<std::string_view> seen{""};
  std::vector<Part> parts;
  for (const auto& part : messages) {
    if (seen.insert(part.file).second) check_file_name(parts.emplace_back(part).file);
  }
  return parts;
}

/// Its marker exists from the start. So the end of a write finds the file of a task that the host has
/// allowed to commit, even if that commit comes later and its message never arrives.
class PartWriter {
 public:
  PartWriter(const fs::path& directory, const Marker& writer, const ns::DataWriterRequest& request)
      : write_id_(writer.owner.write_id),
        name_(attempt_name(write_id_, request.epoch, request.task.partition_id)),
        path_(directory / staged_name(name_)),
        claim_(directory, {write_id_, query_key(request.write.query_id), request.epoch, name_}),
        // A batch overwrite has no epoch. Its files, even empty ones, show that it was committed before.
        keeps_empty_file_(!request.epoch && request.write.mode == ns::WriteMode::Truncate),
        lines_(request.task, path_) {
    // Nothing would remove the file of such a task. That of an epoch goes when the epoch is committed.
    if (!request.epoch && has_ended(directory / pending_name, writer)) {
      abort();
      ns::fail("the write has ended, or this machine does not share its directory ", directory);
    }
  }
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
      return {"", 0, write_id_};
    }
    lines_.finish();
    is_reported_ = claim_.leave(Marker::finished);
    claim_.sync();
    sync_directory(path_.parent_path());
    return {name_, lines_.bytes(), write_id_};
  }

  void abort() const noexcept { ::unlink(path_.c_str()); }

 private:
  static bool has_ended(const fs::path& pending, const Marker& writer) {
    return !fs::exists(pending / writer.name()) &&
           !fs::exists(pending / Marker{writer.owner, Marker::finished}.name());
  }

  std::string write_id_;
  std::string name_;
  fs::path path_;
  Claim claim_;
  bool keeps_empty_file_;
  bool is_reported_ = false;
  LineWriter lines_;
};

}  // namespace cpp_jsonl
