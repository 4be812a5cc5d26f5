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
  /// `path` is local or a location.
  LineWriter(const ns::TaskContext& task, const std::string& path)
      : file_(ns::unwrap(task.files()->OpenOutputStream(path))),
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
    ns::check(file_->Write(output_.text()));
    bytes_.add(output_.text().size());
    output_.clear();
  }

  void finish() {
    flush();
    ns::check(file_->Flush());
    syncing_.time([&] { ns::check(file_->Close()); });
  }

  /// Removes the file, unless it is finished.
  void discard() const { ns::check(file_->Abort()); }

  /// Those that have reached the file.
  std::uint64_t bytes() const { return bytes_.total(); }

 private:
  std::shared_ptr<arrow::io::OutputStream> file_;
  Output output_;
  ns::Counter rows_;
  ns::Counter bytes_;
  ns::Counter syncing_;
};

}  // namespace cpp_jsonl
