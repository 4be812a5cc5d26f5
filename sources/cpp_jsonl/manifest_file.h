// Reading and replacing `_manifest.json` in a time that does not grow with its list of files.
//
// Readers need one whole JSON text, replaced by a rename. So a large manifest takes turns with a spare,
// which is the manifest before it: an append brings the spare's end up to date, and renames it. An index
// says where the list ends in each. Both are only shortcuts, and are passed over unless they fit.
#pragma once

#include <optional>
#include <tuple>

#include "manifest.h"

namespace cpp_jsonl {

/// A manifest as a commit wrote it.
struct Edition {
  std::uintmax_t size = 0;
  std::int64_t modified = 0;
  /// Where its tail starts.
  std::size_t list_end = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Edition, size, modified, list_end)

  static Edition of(const fs::path& path, std::size_t list_end) {
    std::error_code missing;
    return {fs::file_size(path, missing), fs::last_write_time(path, missing).time_since_epoch().count(),
            list_end};
  }

  bool operator==(const Edition&) const = default;
  bool is_at(const fs::path& path) const { return *this == of(path, list_end); }
};

/// The caller holds the directory's lock.
class ManifestFile {
 public:
  static constexpr const char* name = "_manifest.json";
  static constexpr const char* draft_name = "_manifest.json.tmp";
  static constexpr const char* index_name = "_manifest.index";

  /// A directory without a manifest is empty.
  explicit ManifestFile(const fs::path& directory)
      : directory_(directory),
        path_(directory / name),
        spare_(directory / "_manifest.spare"),
        index_(load_index()) {
    if (!fs::exists(fs::symlink_status(path_))) return;
    manifest = parse(index_ ? manifest.head() + read_from(index_->current.list_end) : read_file(path_));
    if (index_) manifest.version = index_->manifest_version;
  }

  /// Reads the whole manifest, unless it is small.
  std::vector<std::string> all_files() const {
    return index_ ? parse(read_file(path_)).files : manifest.files;
  }

  /// Writes the manifest that has these files too, or only them.
  void write_draft(const std::vector<std::string>& files, bool replaces) {
    if (replaces) {
      index_.reset();
      manifest.files.clear();
    }
    const auto head = manifest.head();
    const bool has_spare = index_ && take_spare();
    const auto start = has_spare ? index_->spare.list_end : head.size();
    std::string list = index_ ? read_from(start).substr(0, index_->current.list_end - start) : "";
    Manifest::extend(list, manifest.files, true);
    Manifest::extend(list, files, !index_ && list.empty());
    draft_list_end_ = start + list.size();
    list += manifest.tail();

    const File draft(directory_ / draft_name, O_WRONLY | O_CREAT);
    draft.write(head);
    draft.seek(start);
    draft.write(list);
    draft.truncate(start + list.size());
    draft.sync();
  }

  /// Readers see the old manifest or the draft, whenever the process dies. This object is then out of date.
  void publish_draft() const {
    fs::remove(spare_);
    // Without a link, the next commit copies the manifest.
    if (index_) std::ignore = ::link(path_.c_str(), spare_.c_str());
    fs::rename(directory_ / draft_name, path_);
    sync_directory(directory_);
    warn_on_failure([&] { store_index(); });
  }

  /// Its files are left out if there is an index.
  Manifest manifest;

 private:
  /// About 130 files. A shorter list is quicker to rewrite.
  static constexpr std::size_t shortest_indexed_list = 8192;

  struct Index {
    int version = 1;
    int manifest_version = 0;
    Edition current;
    Edition spare;
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Index, version, manifest_version, current, spare)
  };

  /// It is never synced, so it may be torn.
  std::optional<Index> load_index() const {
    const auto file = File::open_if_present(directory_ / index_name, O_RDONLY);
    if (!file) return std::nullopt;
    try {
      const auto index = nlohmann::json::parse(file->read_to_end()).get<Index>();
      return index.version == 1 && index.current.is_at(path_) ? std::optional(index) : std::nullopt;
    } catch (const nlohmann::json::exception&) {
      return std::nullopt;
    }
  }

  void store_index() const {
    fs::remove(directory_ / index_name);
    if (draft_list_end_ < shortest_indexed_list) return;
    const Index index{.manifest_version = manifest.version,
                      .current = Edition::of(path_, draft_list_end_),
                      .spare = index_ ? index_->current : Edition{}};
    File(directory_ / index_name, O_WRONLY | O_CREAT).write(nlohmann::json(index).dump());
  }

  /// A reader that opened the spare while it was the manifest must not see it change.
  bool take_spare() const {
    const bool is_usable = index_->spare.is_at(spare_) && ::access(spare_.c_str(), W_OK) == 0 &&
                           File(spare_, O_WRONLY).is_unshared();
    if (is_usable) fs::rename(spare_, directory_ / draft_name);
    return is_usable;
  }

  std::string read_from(std::size_t position) const {
    const File file(path_, O_RDONLY);
    file.seek(position);
    return file.read_to_end();
  }

  Manifest parse(const std::string& text) const {
    return ns::with_context("cannot use the manifest " + path_.string() + ", so nothing was changed",
                            [&] { return Manifest::parse(text); });
  }

  fs::path directory_;
  fs::path path_;
  fs::path spare_;
  std::optional<Index> index_;
  std::size_t draft_list_end_ = 0;
};

}  // namespace cpp_jsonl
