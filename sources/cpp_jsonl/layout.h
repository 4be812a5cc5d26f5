// Refusing the directories of tables whose readers would not see the new rows.
#pragma once

#include <nativesource/file_system.h>

#include "epoch_archive.h"
#include "manifest_file.h"
#include "pending.h"

namespace cpp_jsonl {

inline constexpr std::array log_names{"_delta_log", "_spark_metadata", ".hoodie"};

[[noreturn]] inline void refuse_log(const fs::path& directory, const fs::path& log) {
  ns::fail("cannot write ", directory, ": that would change a table whose files are recorded in ", log);
}

inline bool is_partition(std::string_view name) {
  return !is_hidden(name) && name.find('=') != std::string_view::npos;
}

[[noreturn]] inline void refuse_partition(const fs::path& directory, std::string_view name) {
  ns::fail("cannot write ", directory, ": it is partitioned by directories such as '", name,
           "'. Write to one of those, or remove them first");
}

inline void check_no_log(const fs::path& directory) {
  for (auto table = fs::weakly_canonical(directory); table.has_relative_path(); table = table.parent_path()) {
    for (const char* log : log_names) {
      if (std::error_code unreadable; fs::is_directory(table / log, unreadable))
        refuse_log(directory, table / log);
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
    if (is_partition(name) && entry.is_directory()) refuse_partition(directory, name);
  }
}

/// Credentials may reach no further than the directory itself.
inline void check_no_log_above(ns::FileSystem& files, const std::string& directory) {
  using enum ns::HostFailure;
  for (auto table = directory; !table.ends_with('!');) {
    table.erase(table.rfind('/'));
    if (table.ends_with('/') || table.ends_with(':')) return;
    for (const char* log : log_names) {
      const auto info = files.GetFileInfo(table + '/' + log);
      const auto failure = ns::host_failure(info.status());
      if (failure == NotFound || failure == AccessDenied || failure == Unsupported) continue;
      if (ns::unwrap(info).IsDirectory()) refuse_log(directory, info->path());
    }
  }
}

/// The same for a location.
inline void check_layout(ns::FileSystem& files, const std::string& directory) {
  arrow::fs::FileSelector select;
  select.base_dir = directory;
  select.allow_not_found = true;
  for (const auto& entry : ns::unwrap(files.GetFileInfo(select))) {
    const auto name = entry.base_name();
    if (name == ManifestFile::name || (entry.IsDirectory() && std::ranges::count(log_names, name) > 0))
      refuse_log(directory, entry.path());
    if (entry.IsDirectory() && is_partition(name)) refuse_partition(directory, name);
  }
  check_no_log_above(files, directory);
}

}  // namespace cpp_jsonl
