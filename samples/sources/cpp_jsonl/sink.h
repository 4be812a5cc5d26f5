// cpp_jsonl: JSON Lines files that count once a manifest lists them, or single files for a host that
// commits them itself.
#pragma once

#include <unordered_set>

#include "location.h"
#include "single_file.h"
#include "transaction.h"

namespace cpp_jsonl {

class Committer {
 public:
  Committer(fs::path directory, const ns::WriteRequest& request)
      : directory_(std::move(directory)), mode_(request.mode), query_id_(request.query_id) {
    // A bad path or a damaged manifest should fail before the tasks do their work.
    create_durable_directory(directory_);
    Manifest::load(directory_);
  }

  PartFactory factory() const { return {directory_, write_id_}; }

  void commit(const ns::CommitRequest<Part>& request) const {
    auto parts = request.messages;
    std::erase_if(parts, [](const Part& part) { return part.file.empty(); });
    const auto files = file_names(parts);
    Transaction transaction(directory_);
    if (is_replay(transaction.manifest, request.epoch, files)) {
      transaction.remove_unlisted(files);
    } else {
      transaction.unstage(parts);
      transaction.remove_unlisted(publish(transaction.manifest, request.epoch, files));
    }
    transaction.remove_staged(write_prefix(write_id_, request.epoch));
  }

  void abort(const ns::AbortRequest<Part>& request) const {
    std::vector<Part> parts;
    for (const auto& message : request.messages) {
      if (message && !message->file.empty()) parts.push_back(*message);
    }
    const Transaction transaction(directory_);
    transaction.remove_unlisted(file_names(parts));
    transaction.remove_staged(write_prefix(write_id_, request.epoch));
  }

 private:
  static std::vector<std::string> file_names(const std::vector<Part>& parts) {
    std::vector<std::string> names;
    names.reserve(parts.size());
    for (const auto& part : parts) check_file_name(names.emplace_back(part.file));
    return names;
  }

  /// Returns the files that no longer count.
  std::vector<std::string> publish(Manifest& manifest, std::optional<std::int64_t> epoch,
                                   const std::vector<std::string>& files) const {
    std::vector<std::string> replaced;
    if (mode_ == ns::WriteMode::Truncate) replaced.swap(manifest.files);
    std::unordered_set<std::string> listed(manifest.files.begin(), manifest.files.end());
    for (const auto& file : files) {
      if (listed.insert(file).second) manifest.files.push_back(file);
    }
    if (epoch) manifest.epochs[query_id_] = *epoch;
    manifest.store(directory_);
    return replaced;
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

  fs::path directory_;
  ns::WriteMode mode_;
  std::string query_id_;
  std::string write_id_ = random_id();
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
