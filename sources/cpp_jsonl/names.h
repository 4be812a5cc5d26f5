// What data files are called, before and after their commit.
#pragma once

#include <cstdint>
#include <iomanip>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <string_view>

namespace cpp_jsonl {

inline std::string random_id() {
  std::random_device random;
  std::ostringstream id;
  id << std::hex << std::setfill('0') << std::setw(8) << random() << std::setw(8) << random();
  return id.str();
}

/// Stands for a query's id in the name of a file. It is the 64-bit FNV-1a hash, which no build changes.
inline std::string query_key(std::string_view query_id) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : query_id) hash = (hash ^ byte) * 0x100000001b3;
  return std::to_string(hash);
}

/// Attempts of one partition, in any process and after any restart, must not share a file.
inline std::string attempt_name(const std::string& write_id, std::optional<std::int64_t> epoch,
                                std::int64_t partition) {
  std::ostringstream name;
  name << "part-" << std::setfill('0');
  if (epoch) name << std::setw(10) << *epoch << '-';
  name << write_id << '-' << std::setw(5) << partition << '-' << random_id() << ".jsonl";
  return name.str();
}

/// On a store, this file is the record that the epoch is committed. `v1` is the version of that record.
inline std::string epoch_name(std::string_view query_id, std::int64_t epoch) {
  std::ostringstream name;
  name << "part-" << std::setfill('0') << std::setw(10) << epoch << "-v1-" << query_key(query_id) << ".jsonl";
  return name.str();
}

/// Spark, Flink and pyarrow skip a name that starts with a dot, and `*.jsonl` does not match it.
inline std::string staged_name(const std::string& name) { return '.' + name + ".tmp"; }

/// Spark's rule, by which `_key=value` is data.
inline bool is_hidden(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string_view::npos);
}

}  // namespace cpp_jsonl
