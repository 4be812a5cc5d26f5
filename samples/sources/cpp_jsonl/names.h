// What data files are called, before and after their commit.
#pragma once

#include <iomanip>
#include <optional>
#include <random>
#include <sstream>
#include <string>

namespace cpp_jsonl {

inline std::string random_id() {
  std::random_device random;
  std::ostringstream id;
  id << std::hex << std::setfill('0') << std::setw(8) << random() << std::setw(8) << random();
  return id.str();
}

/// How the files of one write begin. A host may reuse a writer's factory for another epoch.
inline std::string write_prefix(const std::string& write_id, std::optional<std::int64_t> epoch) {
  std::ostringstream prefix;
  prefix << "part-";
  if (epoch) prefix << std::setfill('0') << std::setw(10) << *epoch << '-';
  prefix << write_id << '-';
  return prefix.str();
}

/// Attempts of one partition, in any process and after any restart, must not share a file.
inline std::string attempt_name(const std::string& prefix, std::int64_t partition) {
  std::ostringstream name;
  name << prefix << std::setfill('0') << std::setw(5) << partition << '-' << random_id() << ".jsonl";
  return name.str();
}

/// Spark, Flink and pyarrow skip a name that starts with a dot, and `*.jsonl` does not match it.
inline std::string staged_name(const std::string& name) { return '.' + name + ".tmp"; }

inline bool is_staged_with(const std::string& name, const std::string& prefix) {
  return name.starts_with('.' + prefix);
}

}  // namespace cpp_jsonl
