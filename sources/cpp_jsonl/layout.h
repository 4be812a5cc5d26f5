// Refusing the directories of tables whose readers would not see the new rows.
#pragma once

#include "epoch_archive.h"
#include "manifest_file.h"
#include "pending.h"

namespace cpp_jsonl {

inline void check_no_log(const fs::path& directory) {
  for (auto table = fs::weakly_canonical(directory); table.has_relative_path(); table = table.parent_path()) {
    for (const char* log : {"_delta_log", "_spark_metadata", ".hoodie"}) {
      if (std::error_code unreadable; fs::is_directory(table / log, unreadable))
        ns::fail("cannot write ", directory, ": that would change a table whose files are recorded in ",
                 table / log);
    }
  }
}

/// Most file systems give a directory two links, and one more for each subdirectory.
inline bool has_only_own_subdirectories(const fs::path& directory) {
  return fs::hard_link_count(directory) ==
         2U + fs::is_directory(directory / pending_name) + fs::is_directory(directory / EpochArchive::name);
}

inline void check_layout(const fs::path& directory) {
  check_no_log(directory);
  if (!fs::is_directory(directory)) return;
  // One with an index is too large to list for each append.
  if (fs::exists(directory / ManifestFile::index_name) && has_only_own_subdirectories(directory)) return;
  for (const auto& entry : fs::directory_iterator(directory)) {
    const std::string name = entry.path().filename();
    if (!is_hidden(name) && name.find('=') != std::string::npos && entry.is_directory()) {
      ns::fail("cannot write ", directory, ": it is partitioned by directories such as '", name,
               "'. Write to one of those, or remove them first");
    }
  }
}

}  // namespace cpp_jsonl
