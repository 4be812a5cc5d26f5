// Removing the staged files that no commit can need.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "pending.h"

namespace cpp_jsonl {

/// A commit or an abort that has just gone through.
struct Ending {
  /// That of its writer, and those of its messages.
  std::unordered_set<std::string> write_ids;
  /// Only this one ends, since a host may reuse a writer's factory for another.
  std::optional<std::int64_t> epoch;
  /// The key of the query whose epoch was committed, if any.
  std::string committed_query;

  bool covers(const Owner& owner) const {
    const bool is_replay = owner.epoch && owner.query_key == committed_query && owner.epoch <= epoch;
    return is_replay || (write_ids.contains(owner.write_id) && owner.epoch == epoch);
  }
};

/// The markers of a directory, and what they say about each write.
class Census {
 public:
  explicit Census(fs::path directory) : directory_(std::move(directory)) {
    const auto scope = lock_scope(directory_);
    for (const auto& entry : fs::directory_iterator(directory_ / pending_name)) {
      const auto marker = Marker::parse(entry.path().filename().string());
      if (!marker) continue;
      const Owner& owner = markers.emplace_back(*marker).owner;
      if (!owner.is_writer()) with_tasks_.insert(owner.write_id);
      if (marker->state == Marker::finished) continue;
      if (marker->state == Marker::ended ||
          (marker->state == scope ? is_unlocked(entry.path()) : has_expired(*marker))) {
        dead_.insert(owner.is_writer() ? owner.write_id : owner.file);
      } else {
        running_.insert(owner.write_id);
      }
    }
  }

  bool is_needed(const Marker& marker) const {
    const Owner& owner = marker.owner;
    if (dead_.contains(owner.file) || (dead_.contains(owner.write_id) && !running_.contains(owner.write_id)))
      return false;
    if (marker.state != Marker::finished) return true;
    if (owner.is_writer()) return with_tasks_.contains(owner.write_id) || !has_expired(marker);
    return fs::exists(directory_ / staged_name(owner.file));
  }

  std::vector<Marker> markers;

 private:
  bool has_expired(const Marker& marker) const {
    std::error_code error;
    const auto touched = fs::last_write_time(directory_ / pending_name / marker.name(), error);
    return !error && touched + Claim::expiry < fs::file_time_type::clock::now();
  }

  /// A process that lets go of its marker renames or removes it first.
  bool is_unlocked(const fs::path& marker) {
    if (::access(marker.c_str(), R_OK) != 0) return false;
    auto file = File::open_if_present(marker, O_RDONLY);
    if (!file || !file->try_lock(LOCK_SH) || !fs::exists(marker)) return false;
    // Its process may be about to lock it. That one then waits, finds it gone, and makes another.
    locks_.push_back(std::move(file));
    return true;
  }

  fs::path directory_;
  std::unordered_set<std::string> with_tasks_;
  /// The ids of writers and the files of tasks.
  std::unordered_set<std::string> dead_;
  /// The writes whose writer or one of whose tasks lives.
  std::unordered_set<std::string> running_;
  std::vector<std::unique_ptr<File>> locks_;
};

/// The caller holds the directory's lock. What says that a file is dead goes after that file, so the
/// next commit finishes a sweep that is killed.
inline void sweep(const fs::path& directory, const Ending& ending) {
  Census census(directory);
  std::ranges::partition(census.markers, [](const Marker& marker) { return !marker.owner.is_writer(); });
  for (const auto& marker : census.markers) {
    if (!ending.covers(marker.owner) && census.is_needed(marker)) continue;
    warn_on_failure([&] {
      if (!marker.owner.is_writer()) fs::remove(directory / staged_name(marker.owner.file));
      fs::remove(directory / pending_name / marker.name());
    });
  }
}

}  // namespace cpp_jsonl
