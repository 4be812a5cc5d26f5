// The changes to a directory that need its lock.
#pragma once

#include <unordered_set>

#include "manifest.h"
#include "part.h"

namespace cpp_jsonl {

/// A directory's manifest and data files, which nobody else changes while this lives.
class Transaction {
 public:
  explicit Transaction(fs::path directory)
      : directory_(std::move(directory)), lock_(directory_ / "_manifest.lock", O_RDWR | O_CREAT) {
    lock_.lock();
    manifest = Manifest::load(directory_);
    // The last holder may have died between its rename and its sync.
    sync_directory(directory_);
  }

  /// Gives the files their names, unless one of them is not whole.
  void unstage(const std::vector<Part>& parts) const {
    for (const auto& part : parts) check_whole(part);
    for (const auto& part : parts) fs::rename(current_path(part), directory_ / part.file);
    sync_directory(directory_);
  }

  /// The only way that committed data is removed.
  void remove_unlisted(const std::vector<std::string>& files) const {
    const std::unordered_set<std::string_view> listed(manifest.files.begin(), manifest.files.end());
    for (const auto& file : files) {
      remove(directory_ / staged_name(file));
      if (!listed.contains(file)) remove(directory_ / file);
    }
  }

  /// Removes the files of a write that no message names: those of its lost and its late attempts.
  void remove_staged(const std::string& prefix) const {
    std::error_code error;
    for (fs::directory_iterator entry(directory_, error), end; entry != end; entry.increment(error)) {
      if (is_staged_with(entry->path().filename(), prefix)) remove(entry->path());
    }
    if (error) ns::log(ns::Level::Warn, "cannot list ", directory_, ": ", error.message());
  }

  Manifest manifest;

 private:
  /// A commit that died before it stored the manifest may have renamed the file already.
  fs::path current_path(const Part& part) const {
    const auto staged = directory_ / staged_name(part.file);
    return fs::exists(staged) ? staged : directory_ / part.file;
  }

  void check_whole(const Part& part) const {
    const auto path = current_path(part);
    std::error_code error;
    const auto bytes = fs::file_size(path, error);
    if (error) ns::fail("the data file ", path, " is missing: ", error.message());
    if (bytes != part.bytes)
      ns::fail("expected ", part.bytes, " bytes in the data file ", path, " but found ", bytes);
  }

  /// A file that stays does not count, so it must not fail a commit that has gone through.
  static void remove(const fs::path& path) {
    std::error_code error;
    fs::remove(path, error);
    if (error) ns::log(ns::Level::Warn, "cannot remove ", path, ": ", error.message());
  }

  fs::path directory_;
  File lock_;
};

}  // namespace cpp_jsonl
