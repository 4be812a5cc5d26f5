// Commits to a local directory, which take turns at its manifest.
#pragma once

#include "layout.h"
#include "sweep.h"
#include "transaction.h"

namespace cpp_jsonl {

class LocalCommitter {
 public:
  LocalCommitter(fs::path directory, std::string write_id, const ns::WriteRequest& request)
      : directory_(std::move(directory)),
        is_overwrite_(request.mode == ns::WriteMode::Truncate),
        query_id_(request.query_id),
        write_id_(std::move(write_id)) {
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
  LocalCommitter(const LocalCommitter&) = delete;
  LocalCommitter& operator=(const LocalCommitter&) = delete;

  /// A writer that is closed before its end is detached, and its messages may be committed at any time.
  ~LocalCommitter() {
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

  const std::string& lock_scope() const { return claim_->scope(); }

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

  void abort(const std::vector<Part>& messages, std::optional<std::int64_t> epoch) {
    Transaction transaction(directory_);
    transaction.discard(with_files(messages));
    end(messages, epoch, "");
  }

 private:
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
  std::string write_id_;
  std::optional<Claim> claim_;
  bool has_ended_ = false;
};

}  // namespace cpp_jsonl
