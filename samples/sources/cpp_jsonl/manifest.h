// The list of the files that count.
#pragma once

#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "file.h"

namespace cpp_jsonl {

/// Files are removed by these names, so none may lead out of the directory.
inline void check_file_name(const std::string& name) {
  if (!name.ends_with(".jsonl") || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
    ns::fail(std::quoted(name), " is not the name of a .jsonl file");
  }
}

struct Manifest {
  static constexpr int version = 1;
  static constexpr const char* file_name = "_manifest.json";

  /// In the order of their commits.
  std::vector<std::string> files;
  /// The last committed epoch of each query.
  std::map<std::string, std::int64_t> epochs;

  /// A directory without a manifest is empty.
  static Manifest load(const fs::path& directory) {
    const auto path = directory / file_name;
    if (!fs::exists(fs::symlink_status(path))) return {};
    const auto text = File(path, O_RDONLY).read_all();
    return ns::with_context("cannot use the manifest " + path.string() + ", so nothing was changed",
                            [&] { return parse(text); });
  }

  /// Readers see the old manifest or this one, whenever the process dies. The caller holds the lock.
  void store(const fs::path& directory) const {
    const auto draft = directory / "_manifest.json.tmp";
    const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    file.write(R"({"version":)" + std::to_string(version) + R"(,"files":)" + nlohmann::json(files).dump() +
               R"(,"epochs":)" + nlohmann::json(epochs).dump() + "}\n");
    file.sync();
    fs::rename(draft, directory / file_name);
    sync_directory(directory);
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

  static Manifest parse(const std::string& text) {
    auto json = parse_strictly(text);
    if (!json.is_object()) ns::fail("expected an object but found ", json.type_name());
    if (json["version"] != version) ns::fail("expected version ", version, " but found ", json["version"]);
    if (!json["files"].is_array()) ns::fail("expected an array as \"files\"");
    if (!json["epochs"].is_object()) ns::fail("expected an object as \"epochs\"");
    for (const auto& field : json.items()) {
      if (field.key() != "version" && field.key() != "files" && field.key() != "epochs")
        ns::fail("unknown key ", nlohmann::json(field.key()));
    }
    Manifest manifest;
    for (const auto& file : json["files"]) {
      if (!file.is_string()) ns::fail("expected a file name but found ", file);
      check_file_name(manifest.files.emplace_back(file.get<std::string>()));
    }
    for (const auto& entry : json["epochs"].items()) {
      const auto& epoch = entry.value();
      if (!epoch.is_number_unsigned() || epoch.get<std::int64_t>() < 0)
        ns::fail("expected an epoch but found ", epoch);
      manifest.epochs[entry.key()] = epoch.get<std::int64_t>();
    }
    return manifest;
  }
};

}  // namespace cpp_jsonl
