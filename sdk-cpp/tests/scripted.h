// A source that does what the running test says.
#pragma once

#include <nativesource/nativesource.h>

namespace ns = nativesource;

struct Script {
  std::shared_ptr<arrow::Schema> schema{};
  std::function<ns::Batches(const ns::ReadRequest&)> read{};
  ns::Batch written{};
  int plans = 0;
  int task_commits = 0;
  std::vector<std::optional<std::int64_t>> aborted{};
  /// Those of the last source that was made.
  std::shared_ptr<ns::FileSystem> files{};
  ns::Layout layout{};
  /// Those of the last data writer that was opened.
  ns::Options secrets{};
};

inline Script script;

struct Scripted {
  static constexpr std::string_view name = "scripted";
  static constexpr ns::Operations operations{.scan = true, .batch_write = true};

  struct Reader {
    using Partition = int;
    static ns::Batches read(int /*partition*/, const ns::ReadRequest& request) {
      return script.read(request);
    }
  };

  struct Counter {
    void write(const ns::Batch& batch) {
      rows += batch->num_rows();
      script.written = batch;
    }
    std::int64_t commit() const {
      ++script.task_commits;
      return rows;
    }
    void abort() {}
    std::int64_t rows = 0;
  };

  struct Writer {
    static Writer factory() { return {}; }
    static Counter open(const ns::DataWriterRequest& request) {
      script.secrets = request.task.secrets();
      return {};
    }
    static void commit(const ns::CommitRequest<std::int64_t>& /*request*/) { ns::fail("the disk is full"); }
    static void abort(const ns::AbortRequest<std::int64_t>& request) { script.aborted = request.messages; }
  };

  explicit Scripted(const ns::Options& options) : read_only(options.boolean("read_only").value_or(false)) {
    script.files = options.files();
  }
  bool supports(ns::Capability capability) const { return !read_only || capability == ns::Capability::Scan; }
  static std::shared_ptr<arrow::Schema> schema() { return script.schema; }
  static ns::Plan<Reader> plan(const ns::ScanRequest& /*request*/) {
    return {.partitions = {++script.plans}};
  }
  static Writer writer(const ns::WriteRequest& /*request*/) { return {}; }

  bool read_only;
};

/// The same with Arrow's types and the host's files, and also as a stream and a file format.
struct Typed : Scripted {
  static constexpr std::string_view name = "typed";
  static constexpr ns::Operations operations{.scan = true,
                                             .micro_batch = true,
                                             .batch_write = true,
                                             .file_read = true,
                                             .arrow_types = true,
                                             .host_files = true};

  struct Stream {
    using Offset = int;
    static int initial_offset() { return 0; }
    static int latest_offset() { return 1; }
    static ns::Plan<Reader> plan(int /*start*/, int end) { return {.partitions = {end}}; }
  };

  struct FileReader {
    static ns::Batches read(const ns::FileRange& /*range*/, const ns::ReadRequest& request) {
      return script.read(request);
    }
  };

  using Scripted::Scripted;
  static Stream stream(const ns::ScanRequest& /*request*/) { return {}; }
  static auto infer_file_schema(const std::vector<std::filesystem::path>& /*paths*/) { return script.schema; }
  static FileReader plan_file_reads(const ns::ScanRequest& /*request*/) { return {}; }
};
