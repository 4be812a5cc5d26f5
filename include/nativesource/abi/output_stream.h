// A partition's batches as an Arrow C stream.
#pragma once

#include <arrow/c/bridge.h>

#include <optional>
#include <utility>

#include "nativesource/abi/guard.h"
#include "nativesource/batch/conformer.h"
#include "spark_datasource.h"

namespace nativesource::detail {

/// Once it has ended or failed, it stays so, and the source is not called again.
class OutputStream {
 public:
  static void fill(ArrowArrayStream& out, Batches batches, Conformer conformer, TaskContext task) {
    out.private_data = new OutputStream(std::move(batches), std::move(conformer), std::move(task));
    out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
      return of(stream).get_schema(schema);
    };
    out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) { return of(stream).get_next(array); };
    out.get_last_error = [](ArrowArrayStream* stream) {
      return of(stream).status_ == 0 ? nullptr : of(stream).error_.c_str();
    };
    out.release = [](ArrowArrayStream* stream) {
      delete &of(stream);
      stream->release = nullptr;
    };
  }

 private:
  OutputStream(Batches batches, Conformer conformer, TaskContext task)
      : batches_(std::move(batches)), conformer_(std::move(conformer)), task_(std::move(task)) {}

  static OutputStream& of(ArrowArrayStream* stream) {
    return *static_cast<OutputStream*>(stream->private_data);
  }

  /// The first batch settles the encodings. If it fails, get_next reports that.
  int get_schema(ArrowSchema* out) noexcept {
    if (!started_) pull();
    const int status = guard(error_, [&] { check(arrow::ExportSchema(*conformer_.schema(), out)); });
    if (status != 0) status_ = status;
    return status;
  }

  int get_next(ArrowArray* out) noexcept {
    out->release = nullptr;
    if (!pending_) pull();
    if (status_ == 0 && pending_) {
      status_ =
          guard(error_, [&] { check(arrow::ExportRecordBatch(*std::exchange(pending_, nullptr), out)); });
    }
    return status_;
  }

  void pull() noexcept {
    started_ = true;
    if (status_ != 0 || ended_) return;
    status_ = guard(error_, [&] {
      task_.check_cancelled();
      if (const auto batch = batches_.next()) {
        pending_ = conformer_.conform(*batch);
      } else {
        // A reader that stopped because it was cancelled must not look complete.
        task_.check_cancelled();
        ended_ = true;
      }
    });
  }

  Batches batches_;
  Conformer conformer_;
  TaskContext task_;
  Batch pending_;
  bool started_ = false;
  bool ended_ = false;
  int status_ = 0;
  std::string error_;
};

}  // namespace nativesource::detail
