// The host's locations, under Arrow's rules for a file system.
#pragma once

#include <arrow/filesystem/filesystem.h>

#include <nlohmann/json.hpp>
#include <set>

#include "nativesource/io/input_file.h"
#include "nativesource/io/output_file.h"

namespace nativesource {

/// One version of a file. It can travel in a partition, so that every task reads what was planned or fails.
struct FileEntry {
  std::string path;
  std::int64_t size = 0;
  /// Opaque text that differs between two contents of the file.
  std::string version;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(FileEntry, path, size, version)
};

/// How a store can publish a file. It may have neither way.
struct Store {
  /// A `Move` is one step, and only one of two that have the same target succeeds, as on HDFS.
  bool atomic_rename = false;
  /// A file appears whole at its `Close`, and what it replaces stays until then, as on S3.
  bool atomic_create = false;
};

namespace detail {

/// What `FileSystem` does with a location.
class HostFileSystem {
  using FileInfo = arrow::fs::FileInfo;
  using FileType = arrow::fs::FileType;
  using Request = wire::FileRequest;

 public:
  explicit HostFileSystem(HostFiles host) : host_(host) {}

  bool operator==(const HostFileSystem&) const = default;

  arrow::Result<FileInfo> GetFileInfo(const std::string& location) const {
    ARROW_ASSIGN_OR_RAISE(const auto found, entries(Request::Status, about(location)));
    return found.empty() ? FileInfo(location, FileType::NotFound) : found[0].info();
  }

  /// The host lists a tree without its directories, so those are the ones that hold a file.
  arrow::Result<arrow::fs::FileInfoVector> GetFileInfo(const arrow::fs::FileSelector& select) const {
    const auto& base = select.base_dir;
    ARROW_ASSIGN_OR_RAISE(const auto found, list(base, select.recursive));
    if (found.empty()) ARROW_RETURN_NOT_OK(require(base, FileType::Directory, select.allow_not_found));
    arrow::fs::FileInfoVector infos;
    std::set<std::string_view> directories;
    for (const auto& entry : found) {
      const std::string_view path = entry.file.path;
      auto slash = path.find('/', base.size() + 1);
      std::int64_t depth = 0;
      for (; slash != std::string_view::npos && depth <= select.max_recursion; ++depth) {
        if (directories.insert(path.substr(0, slash)).second)
          infos.emplace_back(std::string(path.substr(0, slash)), FileType::Directory);
        slash = path.find('/', slash + 1);
      }
      if (depth == 0 || depth <= select.max_recursion) infos.push_back(entry.info());
    }
    return infos;
  }

  arrow::Result<std::vector<FileEntry>> ListFiles(const std::string& location) const {
    ARROW_ASSIGN_OR_RAISE(auto found, entries(Request::Status, about(location)));
    if (found.empty()) return missing(location);
    if (found[0].is_directory) {
      ARROW_ASSIGN_OR_RAISE(found, list(location, true));
    }
    std::vector<FileEntry> files;
    for (auto& entry : found) files.push_back(std::move(entry.file));
    return files;
  }

  /// An entry without a version stands for the current one.
  arrow::Result<std::shared_ptr<arrow::io::RandomAccessFile>> OpenInputFile(const FileEntry& file) const {
    const auto entry = about(file.path)
                           .integer(wire::FileEntry::Size, file.size)
                           .bytes(wire::FileEntry::Version, file.version);
    ARROW_ASSIGN_OR_RAISE(const auto reply,
                          host_.ask(Request::Open, wire::Builder().message(wire::only_field, entry)));
    return std::make_shared<HostInputFile>(host_, wire::Message(reply), file.path);
  }

  arrow::Result<std::shared_ptr<arrow::io::OutputStream>> OpenOutputStream(
      const std::string& location) const {
    ARROW_ASSIGN_OR_RAISE(const auto reply, host_.ask(Request::Create, about(location)));
    return std::make_shared<OutputFile<HostDestination>>(host_, wire::Message(reply));
  }

  /// The host would remove whatever is there.
  arrow::Status Delete(const std::string& location, FileType type) const {
    ARROW_RETURN_NOT_OK(require(location, type, type == FileType::Directory));
    return host_.ask(Request::Delete, about(location)).status();
  }

  arrow::Status DeleteDirContents(const std::string& location, bool may_be_missing) const {
    ARROW_RETURN_NOT_OK(require(location, FileType::Directory, may_be_missing));
    ARROW_ASSIGN_OR_RAISE(const auto found, list(location, false));
    for (const auto& entry : found) ARROW_RETURN_NOT_OK(host_.ask(Request::Delete, about(entry.file.path)));
    return arrow::Status::OK();
  }

  arrow::Status Move(const std::string& from, const std::string& to) const {
    return host_.ask(Request::Rename, about(from).bytes(wire::FileRename::To, to)).status();
  }

  arrow::Result<Store> DescribeStore(const std::string& location) const {
    ARROW_ASSIGN_OR_RAISE(const auto reply, host_.ask(Request::DescribeStore, about(location)));
    const auto store = wire::Message(reply).message(wire::FileReply::Store);
    return Store{store.boolean(wire::FileStore::AtomicRename), store.boolean(wire::FileStore::AtomicCreate)};
  }

 private:
  struct Entry {
    FileEntry file;
    bool is_directory;

    FileInfo info() const {
      FileInfo info(file.path, is_directory ? FileType::Directory : FileType::File);
      if (!is_directory) info.set_size(file.size);
      return info;
    }
  };

  static wire::Builder about(const std::string& location) {
    return wire::Builder().bytes(wire::FileEntry::Location, location);
  }

  static arrow::Status missing(const std::string& location) {
    return host_status(HostFailure::NotFound, location + " does not exist");
  }

  arrow::Result<std::vector<Entry>> entries(int kind, const wire::Builder& request) const {
    ARROW_ASSIGN_OR_RAISE(const auto reply, host_.ask(kind, request));
    std::vector<Entry> found;
    for (const auto bytes : wire::Message(reply).repeated_bytes(wire::FileReply::Entries)) {
      using Field = wire::FileEntry;
      const wire::Message entry(bytes);
      found.push_back({{std::string(entry.bytes(Field::Location)), entry.int64(Field::Size),
                        std::string(entry.bytes(Field::Version))},
                       entry.boolean(Field::IsDirectory)});
    }
    return found;
  }

  /// Some stores list a file as its own only entry.
  arrow::Result<std::vector<Entry>> list(const std::string& directory, bool recursive) const {
    ARROW_ASSIGN_OR_RAISE(
        auto found, entries(Request::List, about(directory).boolean(wire::FileList::Recursive, recursive)));
    std::erase_if(found, [&](const Entry& entry) { return entry.file.path.size() <= directory.size(); });
    return found;
  }

  arrow::Status require(const std::string& location, FileType type, bool may_be_missing) const {
    ARROW_ASSIGN_OR_RAISE(const auto info, GetFileInfo(location));
    if (info.type() == FileType::NotFound) return may_be_missing ? arrow::Status::OK() : missing(location);
    if (info.type() == type) return arrow::Status::OK();
    return arrow::Status::IOError(location, " is not a ", type);
  }

  HostFiles host_;
};

}  // namespace detail

}  // namespace nativesource
