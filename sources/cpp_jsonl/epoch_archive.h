// The last epochs of the queries that the manifest has no room for.
//
// A host may use a new query id after each restart, and replay an epoch of any old one. So none can be
// forgotten, and yet a commit must not read or write them all.
#pragma once

#include "manifest.h"
#include "names.h"

namespace cpp_jsonl {

/// A file for each `query_key`, with an object like the manifest's `epochs`. The manifest's entry wins.
class EpochArchive {
 public:
  static constexpr const char* name = "_epochs";
  static constexpr std::size_t most_in_manifest = 64;

  explicit EpochArchive(const fs::path& directory) : path_(directory / name) {}

  std::optional<std::int64_t> last_epoch(const Manifest& manifest, const std::string& query_id) const {
    if (manifest.epochs.contains(query_id)) return manifest.epochs.at(query_id);
    if (manifest.version == 1) return std::nullopt;
    if (!fs::is_directory(path_))
      ns::fail("the manifest needs ", path_, ", which is missing, so nothing was changed");
    const auto epochs = load(query_id);
    return epochs.contains(query_id) ? std::optional(epochs.at(query_id)) : std::nullopt;
  }

  /// Takes two queries from a manifest that is full, so that even a far larger one shrinks. They are safe
  /// here whether or not that manifest is stored.
  void relieve(Manifest& manifest) const {
    if (manifest.epochs.size() < most_in_manifest) return;
    // The archive of a manifest that was deleted would make new epochs look like replays.
    if (std::exchange(manifest.version, 2) == 1) fs::remove_all(path_);
    create_durable_directory(path_);
    for (int count = 0; count < 2; ++count) {
      const auto entry = manifest.epochs.extract(manifest.epochs.begin());
      auto epochs = load(entry.key());
      epochs[entry.key()] = entry.mapped();
      write_durable_file(path_ / "draft", nlohmann::json(epochs).dump());
      fs::rename(path_ / "draft", path_ / query_key(entry.key()));
    }
    sync_directory(path_);
  }

 private:
  Epochs load(const std::string& query_id) const {
    const auto path = path_ / query_key(query_id);
    const auto file = File::open_if_present(path, O_RDONLY);
    if (!file) return {};
    return ns::with_context("cannot use " + path.string() + ", so nothing was changed",
                            [&] { return parse_epochs(nlohmann::json::parse(file->read_to_end())); });
  }

  fs::path path_;
};

}  // namespace cpp_jsonl
