// cpp_jsonl: JSON Lines files that a commit publishes together, or single files for a host that commits
// them itself.
#pragma once

#include <variant>

#include "local_committer.h"
#include "location.h"
#include "single_file.h"
#include "store.h"

namespace cpp_jsonl {

class TaskWriter {
 public:
  template <class Writer, class... Arguments>
  explicit TaskWriter(std::in_place_type_t<Writer> type, const Arguments&... arguments)
      : writer_(type, arguments...) {}

  void write(const ns::Batch& batch) {
    std::visit([&](auto& writer) { writer.write(batch); }, writer_);
  }
  Part commit() {
    return std::visit([](auto& writer) { return writer.commit(); }, writer_);
  }
  void abort() {
    std::visit([](auto& writer) { writer.abort(); }, writer_);
  }

 private:
  std::variant<PartWriter, StorePartWriter> writer_;
};

struct PartFactory {
  std::string directory;
  std::string write_id;
  /// Empty for a location.
  std::string lock_scope;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(PartFactory, directory, write_id, lock_scope)

  TaskWriter open(const ns::DataWriterRequest& request) const {
    if (ns::is_location(directory))
      return TaskWriter(std::in_place_type<StorePartWriter>, directory, write_id, request);
    create_durable_directory(directory);
    return TaskWriter(std::in_place_type<PartWriter>, directory, Marker{Owner::writer(write_id), lock_scope},
                      request);
  }
};

class Committer {
 public:
  Committer(const ns::Options& options, const ns::WriteRequest& request)
      : directory_(locate(options)), committer_(choose(options, request)) {}

  PartFactory factory() const {
    const auto* const local = std::get_if<LocalCommitter>(&committer_);
    return {directory_, write_id_, local != nullptr ? local->lock_scope() : ""};
  }

  void commit(const ns::CommitRequest<Part>& request) {
    std::visit([&](auto& committer) { committer.commit(request); }, committer_);
  }

  void abort(const ns::AbortRequest<Part>& request) {
    std::vector<Part> messages;
    for (const auto& message : request.messages) {
      if (message) messages.push_back(*message);
    }
    std::visit([&](auto& committer) { committer.abort(messages, request.epoch); }, committer_);
  }

 private:
  using Either = std::variant<LocalCommitter, StoreCommitter>;

  Either choose(const ns::Options& options, const ns::WriteRequest& request) const {
    if (ns::is_location(directory_))
      return Either(std::in_place_type<StoreCommitter>, options.files(), directory_, write_id_, request);
    return Either(std::in_place_type<LocalCommitter>, directory_, write_id_, request);
  }

  std::string directory_;
  std::string write_id_ = random_id();
  Either committer_;
};

class Sink {
 public:
  static constexpr std::string_view name = "cpp_jsonl";
  static constexpr ns::Operations operations{.batch_write = true,
                                             .streaming_write = true,
                                             .truncate = true,
                                             .file_write = true,
                                             .arrow_types = true,
                                             .host_files = true};
  static constexpr std::array metrics{rows_written, bytes_written, sync_time};

  /// Other options are ignored, since Spark passes its own, such as `checkpointLocation`, to a sink.
  explicit Sink(ns::Options options) : options_(std::move(options)) {}

  Committer writer(const ns::WriteRequest& request) const { return {options_, request}; }

  static std::string file_extension() { return ".jsonl"; }
  static SingleFileFactory plan_file_writes(const std::shared_ptr<arrow::Schema>& /*schema*/) { return {}; }

 private:
  ns::Options options_;
};

}  // namespace cpp_jsonl
