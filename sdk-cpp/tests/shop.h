// A source that takes every pushdown, has tables and has secrets. It does what the running test says.
#pragma once

#include "scripted.h"

struct Shop : Typed {
  static constexpr std::string_view name = "shop";
  static constexpr ns::Operations operations{.scan = true,
                                             .micro_batch = true,
                                             .batch_write = true,
                                             .file_read = true,
                                             .arrow_types = true,
                                             .catalog = true,
                                             .nested_fields = true,
                                             .aggregates = true,
                                             .top_n = true,
                                             .runtime_filters = true,
                                             .partition_attributes = true};
  static constexpr std::array secret_options{"Password", "pin", "token"};

  explicit Shop(const ns::Options& options) : Typed(options), accepts(!options.get("declines")) {
    if (const auto echoed = options.get("echo")) {
      ns::log(ns::Level::Warn, "the shop logs ", *echoed);
      ns::fail("the shop refuses ", *echoed);
    }
  }

  static std::vector<std::string> tables(const ns::Namespace& where) { return where; }
  static std::optional<ns::Options> find_table(const ns::Namespace& where, const std::string& table) {
    if (where.size() != 1) return std::nullopt;
    return ns::Options{{"Table", where[0] + "/" + table}};
  }

  bool accept_aggregation(const ns::Aggregation& /*aggregation*/, const ns::ScanRequest& /*request*/) const {
    return accepts;
  }
  bool accept_top_n(const ns::TopN& /*top_n*/, const ns::ScanRequest& /*request*/) const { return accepts; }
  bool accept_limit(std::int64_t /*limit*/) const { return accepts; }
  bool accept_columns(const arrow::Schema& /*columns*/) const { return accepts; }
  bool accept_fields(const arrow::Schema& /*columns*/) const { return accepts; }

  static ns::Plan<Reader> plan(const ns::ScanRequest& /*request*/) {
    return {.partitions = {0}, .layout = script.layout};
  }

  bool accepts;
};

/// The same with the optional members, and without aggregates.
struct Mall : Shop {
  static constexpr std::string_view name = "mall";

  using Shop::Shop;
  static bool supports(ns::Capability capability) { return capability != ns::Capability::Aggregates; }
  static std::vector<ns::Namespace> namespaces() { return {{"a", "b.c"}, {"d"}}; }
  static std::vector<ns::ColumnPath> runtime_filter_columns(const arrow::Schema& /*schema*/) {
    return {{"point", "x"}};
  }
};
