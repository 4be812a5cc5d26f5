// The changes to a directory that need its lock.
//
// A commit says what it will do before it does it: the draft of its manifest lists the files that get their
// names, and a copy of the old manifest those that an overwrite removes. Whoever finds either of the two
// makes the directory agree with the manifest again.
#pragma once

#include <unordered_set>

#include "epoch_archive.h"
#include "manifest_file.h"
#include "part.h"

namespace cpp_jsonl {

/// A directory's manifest and data files, which nobody else changes while this lives.
class Transaction {
 public:
  explicit Transaction(fs::path directory)
      : directory_(std::move(directory)), lock_(directory_ / "_manifest.lock", O_RDWR | O_CREAT) {
    lock_.lock();
    repair();
  }

  std::optional<std::int64_t> last_epoch(const std::string& query_id) const {
    return EpochArchive(directory_).last_epoch(stored_->manifest, query_id);
  }

  /// It takes no reading to know that a file which is only staged is not.
  bool is_listed(const std::string& file) {
    return (fs::exists(directory_ / file) || !fs::exists(staged(file))) && listed().contains(file);
  }

  /// An overwrite removes only what the manifest lists, and other rows would stay among the new ones.
  template <class Predicate>
  void check_all_listed(Predicate is_exempt) {
    for (const auto& entry : fs::directory_iterator(directory_)) {
      const std::string name = entry.path().filename();
      if (!is_hidden(name) && !listed().contains(name) && !is_exempt(name)) {
        ns::fail("cannot overwrite ", directory_, ": ", std::quoted(name),
                 " is not in its manifest, and would stay among the new files. Move or remove it first");
      }
    }
  }

  /// Makes the parts count, or leaves them staged.
  void publish(const std::vector<Part>& parts, bool is_overwrite, const std::string& query_id,
               std::optional<std::int64_t> epoch) {
    std::vector<std::string> files;
    for (const auto& part : parts) {
      check_whole(part);
      if (is_overwrite || !is_listed(part.file)) files.push_back(part.file);
    }
    if (is_overwrite) {
      const std::unordered_set<std::string_view> own(files.begin(), files.end());
      check_all_listed([&](const std::string& name) { return own.contains(name); });
    }
    if (auto& manifest = stored_->manifest; epoch) {
      if (!manifest.epochs.contains(query_id)) EpochArchive(directory_).relieve(manifest);
      manifest.epochs[query_id] = *epoch;
    }
    try {
      replace_manifest(files, is_overwrite);
    } catch (...) {
      warn_on_failure([&] { repair(); });
      throw;
    }
    if (is_overwrite) warn_on_failure([&] { repair(); });
  }

  /// The commit that is repeated may have died between its rename and its sync.
  void discard_replay(const std::vector<Part>& parts) const {
    sync_directory(directory_);
    for (const auto& part : parts) remove(staged(part.file));
  }

  void discard(const std::vector<Part>& parts) {
    for (const auto& part : parts) {
      if (!is_listed(part.file)) remove(current_path(part.file));
    }
  }

 private:
  static constexpr const char* replaced_name = "_manifest.json.old";

  void replace_manifest(const std::vector<std::string>& files, bool is_overwrite) {
    if (is_overwrite && !listed().empty())
      write_durable_file(directory_ / replaced_name, read_file(directory_ / ManifestFile::name));
    stored_->write_draft(files, is_overwrite);
    for (const auto& file : files) fs::rename(current_path(file), directory_ / file);
    sync_directory(directory_);
    stored_->publish_draft();
  }

  /// Reads the manifest afresh, and undoes or finishes the last commit if that has not ended.
  void repair() {
    stored_.emplace(directory_);
    listed_.reset();
    settle(ManifestFile::draft_name,
           [&](const auto& file) { rename_if_present(directory_ / file, staged(file)); });
    settle(replaced_name, [&](const auto& file) { remove(directory_ / file); });
  }

  /// Calls `action` for each file that the journal lists and the manifest does not.
  template <class Action>
  void settle(const char* journal, Action action) {
    if (!fs::exists(directory_ / journal)) return;
    // The manifest must be on the disk before the files that it replaced are gone.
    sync_directory(directory_);
    for (const auto& file : files_in(read_file(directory_ / journal))) {
      if (!listed().contains(file)) action(file);
    }
    sync_directory(directory_);
    fs::remove(directory_ / journal);
  }

  /// A commit whose journal is torn has done nothing else.
  static std::vector<std::string> files_in(const std::string& journal) {
    try {
      return Manifest::parse(journal).files;
    } catch (const std::exception&) {
      return {};
    }
  }

  const std::unordered_set<std::string>& listed() {
    if (!listed_) {
      const auto files = stored_->all_files();
      listed_.emplace(files.begin(), files.end());
    }
    return *listed_;
  }

  fs::path staged(const std::string& file) const { return directory_ / staged_name(file); }

  /// A commit of release 0.1.0 renamed its files before it wrote a draft, so nothing hides those again.
  fs::path current_path(const std::string& file) const {
    return fs::exists(staged(file)) ? staged(file) : directory_ / file;
  }

  void check_whole(const Part& part) const {
    const auto path = current_path(part.file);
    std::error_code error;
    const auto bytes = fs::file_size(path, error);
    if (error) ns::fail("the data file ", path, " is missing: ", error.message());
    if (bytes != part.bytes)
      ns::fail("expected ", part.bytes, " bytes in the data file ", path, " but found ", bytes);
  }

  static void remove(const fs::path& path) {
    warn_on_failure([&] { fs::remove(path); });
  }

  fs::path directory_;
  File lock_;
  std::optional<ManifestFile> stored_;
  std::optional<std::unordered_set<std::string>> listed_;
};

}  // namespace cpp_jsonl
