// Rows on their way into a file, and what a task reports about them.
#pragma once

#include <nativesource/nativesource.h>

#include "encoder.h"
#include "file.h"

namespace cpp_jsonl {

inline constexpr auto rows_written = ns::Metric::count("rows_written", "rows written");
inline constexpr auto bytes_written = ns::Metric::bytes("bytes_written", "bytes written");
inline constexpr auto sync_time = ns::Metric::nanoseconds("sync_time", "time waiting for the disk");

class LineWriter {
 public:
  /// `if_exists` is O_EXCL or O_TRUNC.
  LineWriter(const ns::TaskContext& task, const fs::path& path, int if_exists)
      : file_(path, O_WRONLY | O_CREAT | if_exists),
        rows_(task.counter(rows_written)),
        bytes_(task.counter(bytes_written)),
        syncing_(task.counter(sync_time)) {}

  void write(const ns::Batch& batch) {
    constexpr std::size_t flush_size = std::size_t{256} << 10;
    const auto rows = arrow::ArrayData::Make(arrow::struct_(batch->schema()->fields()), batch->num_rows(),
                                             {nullptr}, batch->column_data(), 0);
    const Encoder encoder(*rows, arrow::Field("", rows->type));
    for (std::int64_t row = 0; row < rows->length; ++row) {
      encoder.write(row, output_);
      output_.append("\n");
      if (output_.text().size() >= flush_size) flush();
    }
    rows_.add(rows->length);
  }

  void flush() {
    if (output_.text().empty()) return;
    file_.write(output_.text());
    bytes_.add(output_.text().size());
    output_.clear();
  }

  void sync() {
    flush();
    syncing_.time([&] { file_.sync(); });
  }

  /// Those that have reached the file.
  std::uint64_t bytes() const { return bytes_.total(); }

 private:
  File file_;
  Output output_;
  ns::Counter rows_;
  ns::Counter bytes_;
  ns::Counter syncing_;
};

}  // namespace cpp_jsonl
