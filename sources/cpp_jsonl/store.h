// Writes to a store of the host, which has no lock.
//
// Without one, two commits could each replace a manifest and forget the other's files. But a store can
// publish one file in one step, and files of lines can be joined. So a commit is one file, and its name
// follows from what is committed: no commit touches another's, and one that is repeated finds its own.
#pragma once

#include "layout.h"
#include "part.h"

namespace cpp_jsonl {

/// Where the tasks of a write, or of one epoch of it, keep their files.
class Staging {
 public:
  Staging(const std::string& directory, const std::string& query_id, std::optional<std::int64_t> epoch)
      : root_(directory + "/_staged" +
              (epoch ? '/' + query_key(query_id) + '-' + std::to_string(*epoch) : "")) {}

  /// Of an epoch, it holds every attempt at that epoch.
  const std::string& root() const { return root_; }

  /// It is removed with all that is in it, so no id may lead elsewhere.
  std::string of(const std::string& write_id) const {
    if (write_id.empty() || write_id.find_first_not_of("0123456789abcdef") != std::string::npos)
      ns::fail(std::quoted(write_id), " is not the id of a write");
    return root_ + '/' + write_id;
  }

  std::string of(const Part& part) const { return of(part.write_id) + '/' + staged_name(part.file); }

 private:
  std::string root_;
};

class StorePartWriter {
 public:
  StorePartWriter(const std::string& directory, const std::string& write_id,
                  const ns::DataWriterRequest& request)
      : part_{attempt_name(write_id, request.epoch, request.task.partition_id), 0, write_id},
        lines_(request.task, Staging(directory, request.write.query_id, request.epoch).of(part_)) {}

  void write(const ns::Batch& batch) { lines_.write(batch); }

  Part commit() {
    lines_.flush();
    if (lines_.bytes() == 0) {
      abort();
      return {"", 0, part_.write_id};
    }
    lines_.finish();
    return {part_.file, lines_.bytes(), part_.write_id};
  }

  void abort() const { lines_.discard(); }

 private:
  Part part_;
  LineWriter lines_;
};

class StoreCommitter {
 public:
  StoreCommitter(std::shared_ptr<ns::FileSystem> files, std::string directory, std::string write_id,
                 const ns::WriteRequest& request)
      : files_(std::move(files)),
        directory_(std::move(directory)),
        write_id_(std::move(write_id)),
        query_id_(request.query_id),
        store_(ns::unwrap(files_->DescribeStore(directory_))) {
    if (!store_.atomic_rename && !store_.atomic_create) {
      ns::fail(
          "cannot write ", directory_,
          ": its store has neither an atomic rename nor an atomic create, so a commit could show in part");
    }
    if (request.mode == ns::WriteMode::Truncate) {
      ns::fail("cannot overwrite ", directory_,
               ": its store cannot replace several files in one step. Append instead, to a new directory if "
               "the old rows must go");
    }
    check_layout(*files_, directory_);
  }

  void commit(const ns::CommitRequest<Part>& request) const {
    const Staging staging(directory_, query_id_, request.epoch);
    const auto parts = with_files(request.messages);
    if (request.epoch) {
      publish(staging, parts, directory_ + '/' + epoch_name(query_id_, *request.epoch));
      // Any other attempt at this epoch could only be replayed.
      warn_on_failure([&] { ns::check(files_->DeleteDir(staging.root())); });
      return;
    }
    if (!parts.empty()) {
      const auto target = directory_ + '/' + std::ranges::min(parts, {}, &Part::file).file;
      std::uintmax_t bytes = 0;
      for (const auto& part : parts) bytes += part.bytes;
      // A commit of other messages may have had the same first file.
      if (const auto found = publish(staging, parts, target)) check_size(target, *found, bytes);
    }
    warn_on_failure([&] { abort(request.messages, std::nullopt); });
  }

  /// A file that a commit has published stays.
  void abort(const std::vector<Part>& messages, std::optional<std::int64_t> epoch) const {
    const Staging staging(directory_, query_id_, epoch);
    std::set<std::string> write_ids{write_id_};
    for (const auto& part : messages) write_ids.insert(part.write_id);
    for (const auto& write_id : write_ids) ns::check(files_->DeleteDir(staging.of(write_id)));
  }

 private:
  /// Returns the size of the target if it was there already. Another commit of the same rows may remove the
  /// parts meanwhile, and a store may fail a request that has gone through.
  std::optional<std::int64_t> publish(const Staging& staging, const std::vector<Part>& parts,
                                      const std::string& target) const {
    if (const auto info = ns::unwrap(files_->GetFileInfo(target)); info.IsFile()) return info.size();
    try {
      if (store_.atomic_rename) {
        ns::check(files_->Move(as_one_file(staging, parts), target));
      } else {
        join(staging, parts, target);
      }
      return std::nullopt;
    } catch (const std::exception&) {
      if (const auto info = files_->GetFileInfo(target); info.ok() && info->IsFile()) return info->size();
      throw;
    }
  }

  std::string as_one_file(const Staging& staging, const std::vector<Part>& parts) const {
    if (parts.size() == 1) {
      open(staging, parts[0]);
      return staging.of(parts[0]);
    }
    auto joined = staging.of(write_id_) + '/' + staged_name(random_id());
    join(staging, parts, joined);
    return joined;
  }

  void join(const Staging& staging, const std::vector<Part>& parts, const std::string& target) const {
    const auto output = ns::unwrap(files_->OpenOutputStream(target));
    for (const auto& part : parts) ns::check(ns::FileSystem::Copy(*open(staging, part), *output));
    ns::check(output->Close());
  }

  /// Fails unless the part is whole.
  std::shared_ptr<arrow::io::RandomAccessFile> open(const Staging& staging, const Part& part) const {
    auto input = ns::unwrap(files_->OpenInputFile(staging.of(part)));
    check_size(staging.of(part), ns::unwrap(input->GetSize()), part.bytes);
    return input;
  }

  static void check_size(const std::string& file, std::int64_t found, std::uintmax_t expected) {
    if (std::cmp_not_equal(found, expected))
      ns::fail("expected ", expected, " bytes in the data file ", file, " but found ", found);
  }

  std::shared_ptr<ns::FileSystem> files_;
  std::string directory_;
  std::string write_id_;
  std::string query_id_;
  ns::Store store_;
};

}  // namespace cpp_jsonl
