// The task that a reader or a data writer runs in.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "nativesource/error.h"
#include "nativesource/file_system.h"
#include "nativesource/metric.h"
#include "nativesource/options.h"

namespace nativesource {

/// Names a task, says whether it is still wanted, and keeps its metrics. Copies share their state, and any
/// thread may use one. `TaskContext()` is a task without a host, for unit tests.
class TaskContext {
 public:
  TaskContext() = default;
  TaskContext(bool (*ask_host)(std::int64_t), std::shared_ptr<detail::Counters> counters,
              detail::HostFiles host = {})
      : ask_host_(ask_host), counters_(std::move(counters)), host_(host) {}

  /// The stage, in an engine that has stages.
  std::int32_t stage_id = 0;
  std::int32_t stage_attempt_number = 0;
  /// The position of the partition in its plan.
  std::int32_t partition_id = 0;
  /// How often the partition was tried before.
  std::int32_t attempt_number = 0;
  /// Tells this attempt from all others of the host.
  std::int64_t task_attempt_id = 0;

  /// Whether the task was cancelled or has ended. The SDK looks before each batch, so a source only
  /// needs to during long work.
  bool is_cancelled() const {
    return cancelled_->load() || (ask_host_ != nullptr && ask_host_(task_attempt_id));
  }

  /// A cancelled reader must throw, because one that just stops looks complete.
  void check_cancelled() const {
    if (is_cancelled()) fail("the task was cancelled");
  }

  /// The task's total of a metric. Get it once and keep it, since this takes a lock. Under a host, it
  /// throws if the metric is not among the source's `metrics`.
  Counter counter(const Metric& metric) const { return counters_->get(metric); }

  /// The files that the task may use. Once it is cancelled, the host fails its reads and writes.
  std::shared_ptr<FileSystem> files() const { return std::make_shared<FileSystem>(host_); }

  /// Those of the source's `secret_options` that the user gave.
  const Options& secrets() const { return secrets_; }

  /// The same task, as a host with these secrets would give it.
  TaskContext with_secrets(Options secrets) const {
    auto task = *this;
    task.secrets_ = std::move(secrets);
    return task;
  }

  /// Cancels this context and its copies, as a host would.
  void cancel() const { cancelled_->store(true); }

 private:
  bool (*ask_host_)(std::int64_t) = nullptr;
  std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
  std::shared_ptr<detail::Counters> counters_ = std::make_shared<detail::Counters>();
  detail::HostFiles host_;
  Options secrets_;
};

}  // namespace nativesource
