// cpp_jsonl: JSON Lines files that count once a manifest lists them, or single files for a host that
// commits them itself.
#pragma once

#include <unordered_set>

#include "location.h"
#include "manifest.h"
#include "part.h"
#include "single_file.h"

namespace cpp_jsonl {

/// A directory's manifest, which nobody else changes while this lives.
class Transaction {
 public:
  explicit Transaction(fs::path directory)
      : directory_(std::move(directory)), lock_(directory_ / "_manifest.lock", O_RDWR | O_CREAT) {
    lock_.lock();
    manifest = Manifest::load(directory_);
    // The last holder may have died between its rename and its sync.
    sync_directory(directory_);
  }

  /// The only way that committed data is removed.
  void remove_unlisted(const std::vector<std::string>& files) const {
    const std::unordered_set<std::string_view> listed(manifest.files.begin(), manifest.files.end());
    for (const auto& file : files) {
      std::error_code error;
      if (!listed.contains(file)) fs::remove(directory_ / file, error);
      if (error) ns::log(ns::Level::Warn, "cannot remove ", directory_ / file, ": ", error.message());
    }
  }

  Manifest manifest;

 private:
  fs::path directory_;
  File lock_;
};

class Committer {
 public:
  Committer(fs::path directory, const ns::WriteRequest& request)
      : directory_(std::move(directory)), mode_(request.mode), query_id_(request.query_id) {
    // A bad path or a damaged manifest should fail before the tasks do their work.
    create_durable_directory(directory_);
    Manifest::load(directory_);
  }

  PartFactory factory() const { return {directory_}; }

  void commit(const ns::CommitRequest<Part>& request) const {
    const auto files = file_names(request.messages);
    Transaction transaction(directory_);
    auto& manifest = transaction.manifest;
    if (is_replay(manifest, request.epoch, files)) return transaction.remove_unlisted(files);

    for (const auto& part : request.messages) check_whole(part);
    std::vector<std::string> replaced;
    if (mode_ == ns::WriteMode::Truncate) replaced.swap(manifest.files);
    std::unordered_set<std::string> listed(manifest.files.begin(), manifest.files.end());
    for (const auto& file : files) {
      if (listed.insert(file).second) manifest.files.push_back(file);
    }
    if (request.epoch) manifest.epochs[query_id_] = *request.epoch;
    manifest.store(directory_);
    transaction.remove_unlisted(replaced);
  }

  void abort(const ns::AbortRequest<Part>& request) const {
    std::vector<Part> parts;
    for (const auto& message : request.messages) {
      if (message) parts.push_back(*message);
    }
    Transaction(directory_).remove_unlisted(file_names(parts));
  }

 private:
  static std::vector<std::string> file_names(const std::vector<Part>& parts) {
    std::vector<std::string> names;
    for (const auto& part : parts) {
      if (!part.file.empty()) check_file_name(names.emplace_back(part.file));
    }
    return names;
  }

  bool is_replay(const Manifest& manifest, std::optional<std::int64_t> epoch,
                 const std::vector<std::string>& files) const {
    if (epoch) {
      const auto last = manifest.epochs.find(query_id_);
      return last != manifest.epochs.end() && *epoch <= last->second;
    }
    const std::unordered_set<std::string_view> listed(manifest.files.begin(), manifest.files.end());
    return !files.empty() &&
           std::ranges::all_of(files, [&](const auto& file) { return listed.contains(file); });
  }

  void check_whole(const Part& part) const {
    if (part.file.empty()) return;
    const auto path = directory_ / part.file;
    std::error_code error;
    const auto bytes = fs::file_size(path, error);
    if (error) ns::fail("the data file ", path, " is missing: ", error.message());
    if (bytes != part.bytes)
      ns::fail("expected ", part.bytes, " bytes in the data file ", path, " but found ", bytes);
  }

  fs::path directory_;
  ns::WriteMode mode_;
  std::string query_id_;
};

class Sink {
 public:
  static constexpr std::string_view name = "cpp_jsonl";
  static constexpr ns::Operations operations{
      .batch_write = true, .streaming_write = true, .truncate = true, .file_write = true};
  static constexpr std::array metrics{rows_written, bytes_written, sync_time};

  /// Other options are ignored, since Spark passes its own, such as `checkpointLocation`, to a sink.
  explicit Sink(ns::Options options) : options_(std::move(options)) {}

  Committer writer(const ns::WriteRequest& request) const { return {locate(options_), request}; }

  static std::string file_extension() { return ".jsonl"; }
  static SingleFileFactory plan_file_writes(const std::shared_ptr<arrow::Schema>& /*schema*/) { return {}; }

 private:
  ns::Options options_;
};

}  // namespace cpp_jsonl
