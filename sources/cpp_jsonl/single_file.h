// One file at a path or a location that the host chooses and commits.
#pragma once

#include "lines.h"

namespace cpp_jsonl {

class SingleFileWriter {
 public:
  SingleFileWriter(const fs::path& path, const ns::TaskContext& task) : lines_(task, path) {}

  void write(const ns::Batch& batch) { lines_.write(batch); }
  void commit() { lines_.finish(); }
  void abort() const { lines_.discard(); }

 private:
  LineWriter lines_;
};

struct SingleFileFactory {
  static SingleFileWriter open(const fs::path& path, const ns::DataWriterRequest& request) {
    return {path, request.task};
  }
};

}  // namespace cpp_jsonl
