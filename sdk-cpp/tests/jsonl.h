// A directory that cpp_jsonl writes.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>

#include "host.h"

namespace jsonl {

namespace fs = std::filesystem;

class Jsonl : public testing::Test {
 protected:
  ~Jsonl() override { fs::remove_all(directory); }

  static std::string text_of(const fs::path& path) {
    return ns::detail::concatenate(std::ifstream(path).rdbuf());
  }

  /// Each call opens a new writer, as a two-phase commit does.
  Handle writer(const std::string& query = "", int mode = 0) const {
    const auto source =
        data_source("cpp_jsonl", {{"path", "file://" + directory.parent_path().string() + "/%6A" +
                                               directory.filename().string().substr(1)}});
    return {13, coordinator(source, schema).integer(3, mode).bytes(4, query), with_arrow_types(schema)};
  }

  std::string task_of(const Handle& writer, const std::string& json, std::int64_t epoch) const {
    const Handle handle(15, Builder().bytes(2, writer.ask(6)).integer(3, epoch));
    const auto column = array(schema->field(0)->type(), json);
    handle.write(arrow::RecordBatch::Make(schema, column->length(), {column}));
    return handle.ask(13);
  }

  std::string task(const std::string& json, const std::string& query = "", std::int64_t epoch = -1) const {
    return task_of(writer(query), json, epoch);
  }

  void commit(int value, const std::string& query = "", std::int64_t epoch = -1) const {
    writer(query).call(11, outcome(epoch, {task("[" + std::to_string(value) + "]", query, epoch)}));
  }

  nlohmann::json manifest() const { return nlohmann::json::parse(text_of(directory / "_manifest.json")); }

  /// The values of the listed files, each followed by a space.
  std::string values() const {
    std::string found;
    for (const auto listed = manifest(); const auto& name : listed["files"]) {
      std::ifstream file(directory / name.get<std::string>());
      for (std::string line; std::getline(file, line);) found += line.substr(5, line.size() - 6) + ' ';
    }
    return found;
  }

  /// Staged ones too.
  std::vector<fs::path> data_files() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::directory_iterator(directory)) {
      if (!entry.path().filename().string().starts_with('_')) files.push_back(entry.path());
    }
    return files;
  }

  std::string written(const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
    return written(arrow::field("c", type), json);
  }

  std::string written(const std::shared_ptr<arrow::Field>& column, const std::string& json) {
    schema = arrow::schema({column});
    writer("", 1).call(11, outcome(-1, {task(json)}));
    return values();
  }

  fs::path directory = fs::temp_directory_path() / ("jsonl-test-" + std::to_string(std::random_device()()));
  Schema schema = arrow::schema({arrow::field("c", arrow::int64())});
};

}  // namespace jsonl
