// cpp_range: consecutive numbers in one bigint column, as a scan or as a stream.
#pragma once

#include <chrono>

#include "ids.h"

namespace cpp_range {

struct Settings {
  explicit Settings(const ns::Options& options)
      : start(options.parse<std::int64_t>("start").value_or(0)),
        end(options.parse<std::int64_t>("end")),
        partitions(options.parse<std::int64_t>("partitions").value_or(1)),
        rows_per_second(options.parse<std::int64_t>("rows_per_second").value_or(0)),
        start_time(options.parse<std::int64_t>("start_time")) {
    // Spark passes a location, as `path`, for every table in its catalog.
    options.refuse_unknown({"start", "end", "partitions", "rows_per_second", "start_time", "path"});
    if (partitions < 1 || partitions > 1'000'000)
      ns::fail("the option 'partitions' must be from 1 to 1000000");
    const bool has_rate = options.get("rows_per_second").has_value();
    if (has_rate && rows_per_second < 1) ns::fail("the option 'rows_per_second' must be at least 1");
    if (has_rate != start_time.has_value())
      ns::fail("the options 'rows_per_second' and 'start_time' need each other");
  }

  std::int64_t start;
  std::optional<std::int64_t> end;
  std::int64_t partitions;
  std::int64_t rows_per_second;
  std::optional<std::int64_t> start_time;
};

/// The first id that has not been read.
struct Offset {
  std::int64_t next = 0;

  friend void to_json(nlohmann::json& json, const Offset& offset) { json = {{"next", offset.next}}; }

  friend void from_json(const nlohmann::json& json, Offset& offset) {
    // The conversion alone would cut a fraction and wrap a number that is too large.
    const auto& next = json.at("next");
    if (!next.is_number_integer() || (next.is_number_unsigned() && next.get<std::int64_t>() < 0))
      ns::fail("'next' is not a bigint");
    offset.next = next.get<std::int64_t>();
  }
};

class Stream {
 public:
  using Offset = cpp_range::Offset;

  explicit Stream(const Settings& settings) : settings_(settings), latest_(settings.start) {
    if (!settings.end && !settings.start_time)
      ns::fail("a stream needs the option 'end', or 'rows_per_second' and 'start_time'");
  }

  Offset initial_offset() const { return {settings_.start}; }

  /// It depends only on the options and the clock, since a counter would start again after a restart.
  Offset latest_offset() {
    Wide next = settings_.end.value_or(largest_id);
    if (settings_.start_time) {
      const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
      const Wide elapsed = std::max<Wide>(Wide{now.time_since_epoch().count()} - *settings_.start_time, 0);
      next = std::min(next, settings_.start + elapsed * settings_.rows_per_second / 1000);
    }
    latest_ = std::max(latest_, static_cast<std::int64_t>(next));
    return {latest_};
  }

  ns::Plan<Reader> plan(const Offset& start, const Offset& end) const {
    return {.partitions = between(start, end).split(settings_.partitions)};
  }

  static Offset limit_range(const Offset& start, const Offset& end, std::int64_t max_rows) {
    return {start.next + static_cast<std::int64_t>(std::min<Wide>(between(start, end).count(), max_rows))};
  }

 private:
  static Ids between(const Offset& start, const Offset& end) {
    if (end.next < start.next) {
      ns::fail("the range ends at ", nlohmann::json(end), ", before its start at ", nlohmann::json(start),
               ": the options changed or the clock was set back");
    }
    return {start.next, end.next};
  }

  Settings settings_;
  std::int64_t latest_;
};

class Range {
 public:
  static constexpr std::string_view name = "cpp_range";
  static constexpr ns::Operations operations{.scan = true,
                                             .micro_batch = true,
                                             .exact_filters = true,
                                             .admission_control = true,
                                             .aggregates = true,
                                             .partition_attributes = true};
  static constexpr std::array metrics{rows_generated};

  explicit Range(const ns::Options& options) : settings_(options) {}

  static std::shared_ptr<arrow::Schema> schema() {
    return arrow::schema({arrow::field("id", arrow::int64(), false)});
  }

  static ns::PredicateUse accept_predicate(const ns::Expression& predicate, const arrow::Schema& /*schema*/) {
    return Ids().matching(predicate) ? ns::PredicateUse::Complete : ns::PredicateUse::Unused;
  }
  static bool accept_aggregation(const ns::Aggregation& aggregation, const ns::ScanRequest& /*request*/) {
    const auto is_sum = [](const ns::Aggregate& it) { return it.function == ns::Aggregate::Function::Sum; };
    return aggregation.group_by.empty() && std::ranges::none_of(aggregation.aggregates, is_sum);
  }
  static bool accept_limit(std::int64_t /*limit*/) { return true; }
  static bool accept_columns(const arrow::Schema& /*columns*/) { return true; }

  ns::Statistics statistics(const ns::ScanRequest& request) const {
    const auto ids = scanned(request);
    // An aggregation gives one row for each partition.
    const auto rows = request.aggregation ? ids.first(settings_.partitions) : ids;
    return rows.size(request.schema->num_fields());
  }

  ns::Plan<Reader> plan(const ns::ScanRequest& request) const {
    ns::Plan<Reader> plan{.partitions = scanned(request).split(settings_.partitions)};
    plan.layout.order = {{.column = {"id"}}};
    for (const auto& ids : plan.partitions)
      plan.layout.partitions.push_back({.size = ids.size(request.schema->num_fields())});
    return plan;
  }

  Stream stream(const ns::ScanRequest& request) const {
    check_columns(request);
    return Stream(settings_);
  }

 private:
  Ids scanned(const ns::ScanRequest& request) const {
    check_columns(request);
    if (!settings_.end) ns::fail("the option 'end' is required for a batch scan");
    Ids ids{settings_.start, *settings_.end};
    for (const auto& predicate : request.predicates) ids = ids.matching(predicate).value_or(ids);
    return request.limit ? ids.first(*request.limit) : ids;
  }

  static void check_columns(const ns::ScanRequest& request) {
    for (const auto& field : request.table_schema->fields()) {
      if (field->name() != "id") ns::fail("there is no column '", field->name(), "'; the only one is 'id'");
    }
  }

  Settings settings_;
};

}  // namespace cpp_range
