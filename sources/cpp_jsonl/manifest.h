// The list of the files that count, and its text.
#pragma once

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "file.h"

namespace cpp_jsonl {

/// Files are removed by these names, so none may lead out of the directory.
inline void check_file_name(const std::string& name) {
  if (!name.ends_with(".jsonl") || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    ns::fail(std::quoted(name), " is not the name of a .jsonl file");
  }
}

/// The last committed epoch of each query.
using Epochs = std::map<std::string, std::int64_t>;

inline Epochs parse_epochs(const nlohmann::json& json) {
  if (!json.is_object()) ns::fail("expected an object as \"epochs\"");
  Epochs epochs;
  for (const auto& entry : json.items()) {
    const auto& epoch = entry.value();
    if (!epoch.is_number_unsigned() || epoch.get<std::int64_t>() < 0)
      ns::fail("expected an epoch but found ", epoch);
    epochs[entry.key()] = epoch.get<std::int64_t>();
  }
  return epochs;
}

struct Manifest {
  /// Version 1 has the epochs of all queries. Version 2 leaves some to the `EpochArchive`.
  int version = 1;
  /// In the order of their commits.
  std::vector<std::string> files;
  Epochs epochs;

  /// The text is the head, which has one length, the list of the files, and the tail.
  std::string head() const { return R"({"version":)" + std::to_string(version) + R"(,"files":[)"; }
  std::string tail() const { return R"(],"epochs":)" + nlohmann::json(epochs).dump() + "}\n"; }

  /// Continues the text of a list of files.
  static void extend(std::string& list, const std::vector<std::string>& files, bool is_first) {
    for (const auto& file : files)
      list += (std::exchange(is_first, false) ? "" : ",") + nlohmann::json(file).dump();
  }

  static Manifest parse(const std::string& text) {
    auto json = parse_strictly(text);
    if (!json.is_object()) ns::fail("expected an object but found ", json.type_name());
    if (json["version"] != 1 && json["version"] != 2)
      ns::fail("expected version 1 or 2 but found ", json["version"]);
    if (!json["files"].is_array()) ns::fail("expected an array as \"files\"");
    Manifest manifest{json["version"].get<int>(), {}, parse_epochs(json["epochs"])};
    for (const auto& field : json.items()) {
      if (field.key() != "version" && field.key() != "files" && field.key() != "epochs")
        ns::fail("unknown key ", nlohmann::json(field.key()));
    }
    for (const auto& file : json["files"]) {
      if (!file.is_string()) ns::fail("expected a file name but found ", file);
      check_file_name(manifest.files.emplace_back(file.get<std::string>()));
    }
    return manifest;
  }

 private:
  /// The parser would keep the last of two equal keys, and the next commit would forget the first.
  static nlohmann::json parse_strictly(const std::string& text) {
    if (text.find('\0') != std::string::npos) ns::fail("it holds a NUL, so it is damaged or not UTF-8");
    std::set<std::pair<int, std::string>> keys;
    return nlohmann::json::parse(
        text, [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& value) {
          if (depth > 32) ns::fail("it nests too deeply");
          const bool is_key = event == nlohmann::json::parse_event_t::key;
          if (is_key && depth <= 2 && !keys.emplace(depth, value.get<std::string>()).second)
            ns::fail("the key ", value, " stands twice");
          return true;
        });
  }
};

}  // namespace cpp_jsonl
