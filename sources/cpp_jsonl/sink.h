// cpp_jsonl: JSON Lines files that count once a manifest lists them, or single files for a host that
// commits them itself.
#pragma once

#include <unordered_set>

#include "layout.h"
#include "location.h"
#include "single_file.h"
#include "sweep.h"
#include "transaction.h"

namespace cpp_jsonl {

class Committer {
 public:
  Committer(fs::path directory, const ns::WriteRequest& request)
      : directory_(std::move(directory)),
        is_overwrite_(request.mode == ns::WriteMode::Truncate),
        query_id_(request.query_id) {
    // A bad path or a damaged manifest should fail before the tasks do their work.
    check_layout(directory_);
    create_durable_directory(directory_);
    Transaction transaction(directory_);
    // A part that a commit has left under its name may be among the messages to come.
    if (is_overwrite_)
      transaction.check_all_listed(
          [](const auto& name) { return name.starts_with("part-") && name.ends_with(".jsonl"); });
    claim_.emplace(directory_, Owner::writer(write_id_));
  }
  Committer(const Committer&) = delete;
  Committer& operator=(const Committer&) = delete;

  /// A writer that is closed before its end is detached, and its messages may be committed at any time.
  ~Committer() {
    if (has_ended_) return;
    warn_on_failure([&] {
      if (query_id_.empty()) {
        claim_->leave(Marker::finished);
      } else {
        claim_->withdraw();
      }
      claim_->sync();
    });
  }

  PartFactory factory() const { return {directory_, write_id_, claim_->scope()}; }

  void commit(const ns::CommitRequest<Part>& request) {
    const auto parts = with_files(request.messages);
    Transaction transaction(directory_);
    if (is_replay(transaction, request.epoch, parts)) {
      transaction.discard_replay(parts);
    } else {
      check_layout(directory_);
      transaction.publish(parts, is_overwrite_, query_id_, request.epoch);
    }
    end(request.messages, request.epoch, request.epoch ? query_key(query_id_) : "");
  }

  void abort(const ns::AbortRequest<Part>& request) {
    std::vector<Part> messages;
    for (const auto& message : request.messages) {
      if (message) messages.push_back(*message);
    }
    Transaction transaction(directory_);
    transaction.discard(with_files(messages));
    end(messages, request.epoch, "");
  }

 private:
  /// Each file once.
  static std::vector<Part> with_files(const std::vector<Part>& messages) {
    std::unordered_set<std::string_view> seen{""};
    std::vector<Part> parts;
    for (const auto& part : messages) {
      if (seen.insert(part.file).second) check_file_name(parts.emplace_back(part).file);
    }
    return parts;
  }

  bool is_replay(Transaction& transaction, std::optional<std::int64_t> epoch,
                 const std::vector<Part>& parts) const {
    if (epoch) return epoch <= transaction.last_epoch(query_id_);
    return !parts.empty() &&
           std::ranges::all_of(parts, [&](const Part& part) { return transaction.is_listed(part.file); });
  }

  /// The caller holds the lock.
  void end(const std::vector<Part>& messages, std::optional<std::int64_t> epoch,
           std::string committed_query) {
    has_ended_ = true;
    Ending ending{{write_id_}, epoch, std::move(committed_query)};
    for (const auto& part : messages) ending.write_ids.insert(part.write_id);
    warn_on_failure([&] {
      if (!epoch) claim_->leave(Marker::ended);
      sweep(directory_, ending);
    });
  }

  fs::path directory_;
  bool is_overwrite_;
  std::string query_id_;
  std::string write_id_ = random_id();
  std::optional<Claim> claim_;
  bool has_ended_ = false;
};

class Sink {
 public:
  static constexpr std::string_view name = "cpp_jsonl";
  static constexpr ns::Operations operations{.batch_write = true,
                                             .streaming_write = true,
                                             .truncate = true,
                                             .file_write = true,
                                             .arrow_types = true};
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
