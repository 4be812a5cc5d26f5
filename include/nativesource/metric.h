// Totals that tasks report to the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "nativesource/error.h"

namespace nativesource {

/// A total that each task keeps and the host adds up. A source lists its metrics in `metrics`, and a
/// task counts with `TaskContext::counter`.
struct Metric {
  /// The numbers are those of the contract.
  enum class Unit : std::uint8_t { Count, Bytes, Nanoseconds };
  enum class Scope : std::uint8_t { All, Reads, Writes };

  static constexpr Metric count(std::string_view name, std::string_view description) {
    return {name, description, Unit::Count};
  }
  static constexpr Metric bytes(std::string_view name, std::string_view description) {
    return {name, description, Unit::Bytes};
  }
  static constexpr Metric nanoseconds(std::string_view name, std::string_view description) {
    return {name, description, Unit::Nanoseconds};
  }

  /// Says that only readers count this, so that an engine does not show it for a write.
  constexpr Metric of_reads() const { return {name, description, unit, Scope::Reads}; }
  /// Says that only writers count this, so that an engine does not show it for a scan.
  constexpr Metric of_writes() const { return {name, description, unit, Scope::Writes}; }

  bool operator==(const Metric&) const = default;

  /// Letters, digits and underscores. An engine takes `bytes_read` and `bytes_written` for the sizes of a
  /// task's input and output.
  std::string_view name;
  /// A few words for people, such as "row groups skipped".
  std::string_view description;
  Unit unit;
  Scope scope = Scope::All;
};

/// One task's total of one metric. Copies share it, and any thread may use one.
class Counter {
 public:
  void add(std::uint64_t amount) const { total_->fetch_add(amount, std::memory_order_relaxed); }

  /// Runs `work`, and adds the nanoseconds that it took.
  template <class Work>
  decltype(auto) time(Work work) const {
    const Stopwatch running{*this};
    return work();
  }

  std::uint64_t total() const { return total_->load(std::memory_order_relaxed); }

 private:
  struct Stopwatch {
    ~Stopwatch() { counter.add((std::chrono::steady_clock::now() - start) / std::chrono::nanoseconds(1)); }

    const Counter& counter;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  };

  std::shared_ptr<std::atomic<std::uint64_t>> total_ = std::make_shared<std::atomic<std::uint64_t>>(0);
};

namespace detail {

/// The counters of one task.
class Counters {
 public:
  /// For a unit test, where there is no source to ask.
  Counters() = default;
  explicit Counters(std::span<const Metric> declared) : declared_(declared) {}

  Counter get(const Metric& metric) {
    if (declared_ && std::ranges::find(*declared_, metric) == declared_->end())
      fail("the metric '", metric.name, "' is not among the source's metrics");
    const std::scoped_lock lock(mutex_);
    return by_name_[std::string(metric.name)];
  }

  std::map<std::string, Counter> all() {
    const std::scoped_lock lock(mutex_);
    return by_name_;
  }

 private:
  std::optional<std::span<const Metric>> declared_;
  std::mutex mutex_;
  std::map<std::string, Counter> by_name_;
};

}  // namespace detail

}  // namespace nativesource
