// Local paths and the host's locations behind one of Arrow's file systems.
#pragma once

#include <arrow/filesystem/localfs.h>

#include "nativesource/io/host_file_system.h"
#include "nativesource/io/location.h"

namespace nativesource {

/// Goes straight to the system for a local path or a `file:` URI, and to the host for a location. Get it
/// from `Options::files` or `TaskContext::files`. Any thread may use it. Locations need `.host_files`, and
/// work until the host closes the source or the task.
///
/// An output stream makes the directories above its file, and replaces a file that is there. `Close` makes
/// the file durable. One that fails, is aborted or is dropped without `Close` leaves no file.
///
/// Locations differ from local paths in these ways:
///
/// - A directory need not exist until it holds a file, so `CreateDir` does nothing, and `DeleteDir` takes
///   one that is missing.
/// - `Move` fails if something is at its target, and nothing can be appended to.
/// - A `FileInfo` has no time.
/// - Each read is a request, and `ReadManyAsync` is one for all its ranges. None is merged or buffered.
class FileSystem final : public arrow::fs::FileSystem {
  using FileInfo = arrow::fs::FileInfo;
  using FileType = arrow::fs::FileType;
  using Input = arrow::Result<std::shared_ptr<arrow::io::RandomAccessFile>>;
  using Output = arrow::Result<std::shared_ptr<arrow::io::OutputStream>>;
  using Metadata = std::shared_ptr<const arrow::KeyValueMetadata>;
  using Base = arrow::fs::FileSystem;

 public:
  explicit FileSystem(detail::HostFiles host = {}) : host_(host) { default_async_is_sync_ = false; }

  using Base::CreateDir;
  using Base::DeleteDirContents;
  using Base::Equals;
  using Base::GetFileInfo;
  using Base::OpenAppendStream;
  using Base::OpenInputFile;
  using Base::OpenInputStream;
  using Base::OpenOutputStream;

  /// The file at a path, or the files at any depth below it, hidden ones too, in the order of their paths.
  arrow::Result<std::vector<FileEntry>> ListFiles(const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(auto files, is_location(path) ? host_.ListFiles(path) : list_local_files(path));
    std::ranges::sort(files, {}, &FileEntry::path);
    return files;
  }

  /// Opens the version that `ListFiles` gave, perhaps on another machine. If the file has changed, this or a
  /// read fails. It spares a store the request for the file's size.
  Input OpenInputFile(const FileEntry& file) {
    if (is_location(file.path)) return host_.OpenInputFile(file);
    ARROW_ASSIGN_OR_RAISE(auto input, OpenInputFile(file.path));
    ARROW_ASSIGN_OR_RAISE(const auto info, GetFileInfo(file.path));
    if (info.size() != file.size || local_entry(info).version != file.version)
      return arrow::Status::IOError(file.path, " has changed since it was listed");
    return input;
  }

  /// A local path has neither way, since a local `Move` replaces its target.
  arrow::Result<Store> DescribeStore(const std::string& path) const {
    return is_location(path) ? host_.DescribeStore(path) : Store{};
  }

  std::string type_name() const override { return "nativesource"; }

  bool Equals(const Base& other) const override {
    const auto* const same = dynamic_cast<const FileSystem*>(&other);
    return same != nullptr && same->host_ == host_;
  }

  arrow::Result<FileInfo> GetFileInfo(const std::string& path) override {
    if (is_location(path)) return host_.GetFileInfo(path);
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.GetFileInfo(local);
  }

  arrow::Result<arrow::fs::FileInfoVector> GetFileInfo(const arrow::fs::FileSelector& select) override {
    if (is_location(select.base_dir)) return host_.GetFileInfo(select);
    auto local = select;
    ARROW_ASSIGN_OR_RAISE(local.base_dir, plain(select.base_dir));
    return local_.GetFileInfo(local);
  }

  Input OpenInputFile(const std::string& path) override {
    if (is_location(path)) return host_.OpenInputFile({path, 0, ""});
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.OpenInputFile(local);
  }

  arrow::Result<std::shared_ptr<arrow::io::InputStream>> OpenInputStream(const std::string& path) override {
    return OpenInputFile(path);
  }

  Output OpenOutputStream(const std::string& path, const Metadata& /*metadata*/) override {
    if (is_location(path)) return host_.OpenOutputStream(path);
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    ARROW_RETURN_NOT_OK(create_local_parent(local));
    ARROW_ASSIGN_OR_RAISE(auto file, arrow::io::FileOutputStream::Open(local));
    return std::make_shared<detail::OutputFile<detail::LocalDestination>>(std::move(file), local);
  }

  Output OpenAppendStream(const std::string& path, const Metadata& metadata) override {
    if (is_location(path)) return arrow::Status::NotImplemented("only a local file can be appended to");
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.OpenAppendStream(local, metadata);
  }

  arrow::Status CreateDir(const std::string& path, bool recursive) override {
    if (is_location(path)) return arrow::Status::OK();
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.CreateDir(local, recursive);
  }

  arrow::Status DeleteFile(const std::string& path) override {
    if (is_location(path)) return host_.Delete(path, FileType::File);
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.DeleteFile(local);
  }

  arrow::Status DeleteDir(const std::string& path) override {
    if (is_location(path)) return host_.Delete(path, FileType::Directory);
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.DeleteDir(local);
  }

  arrow::Status DeleteDirContents(const std::string& path, bool may_be_missing) override {
    if (is_location(path)) return host_.DeleteDirContents(path, may_be_missing);
    ARROW_ASSIGN_OR_RAISE(const auto local, plain(path));
    return local_.DeleteDirContents(local, may_be_missing);
  }

  arrow::Status DeleteRootDirContents() override { return local_.DeleteRootDirContents(); }

  arrow::Status Move(const std::string& from, const std::string& to) override {
    if (is_location(from) && is_location(to)) return host_.Move(from, to);
    if (is_location(from) || is_location(to))
      return arrow::Status::NotImplemented("a file cannot move between a local path and a location");
    ARROW_ASSIGN_OR_RAISE(const auto local_from, plain(from));
    ARROW_ASSIGN_OR_RAISE(const auto local_to, plain(to));
    ARROW_RETURN_NOT_OK(create_local_parent(local_to));
    return local_.Move(local_from, local_to);
  }

  arrow::Status CopyFile(const std::string& from, const std::string& to) override {
    if (!is_location(from) && !is_location(to)) {
      ARROW_ASSIGN_OR_RAISE(const auto local_from, plain(from));
      ARROW_ASSIGN_OR_RAISE(const auto local_to, plain(to));
      ARROW_RETURN_NOT_OK(create_local_parent(local_to));
      return local_.CopyFile(local_from, local_to);
    }
    if (from == to) return arrow::Status::OK();
    ARROW_ASSIGN_OR_RAISE(const auto input, OpenInputFile(from));
    ARROW_ASSIGN_OR_RAISE(const auto output, OpenOutputStream(to));
    ARROW_RETURN_NOT_OK(Copy(*input, *output));
    return output->Close();
  }

  /// Writes the rest of an input, in pieces that are large enough for a store.
  static arrow::Status Copy(arrow::io::InputStream& input, arrow::io::OutputStream& output) {
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const auto piece, input.Read(std::int64_t{16} << 20));
      if (piece->size() == 0) return arrow::Status::OK();
      ARROW_RETURN_NOT_OK(output.Write(piece));
    }
  }

 private:
  /// Arrow would take a relative path such as `run:1` for a URI.
  static arrow::Result<std::string> plain(const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(auto local, local_path(path));
    return local.find(':') < local.find('/') ? "./" + local : local;
  }

  static FileEntry local_entry(const FileInfo& info) {
    return {info.path(), info.size(), std::to_string(info.mtime().time_since_epoch().count())};
  }

  /// Absolute, since a task may run in another working directory.
  arrow::Result<std::vector<FileEntry>> list_local_files(const std::string& path) {
    ARROW_ASSIGN_OR_RAISE(const auto local, local_path(path));
    std::error_code error;
    arrow::fs::FileSelector select;
    select.base_dir = std::filesystem::absolute(local, error);
    select.recursive = true;
    if (error) return arrow::Status::IOError("cannot list '", local, "': ", error.message());
    ARROW_ASSIGN_OR_RAISE(const auto root, local_.GetFileInfo(select.base_dir));
    if (root.IsFile()) return std::vector{local_entry(root)};
    ARROW_ASSIGN_OR_RAISE(const auto infos, local_.GetFileInfo(select));
    std::vector<FileEntry> files;
    for (const auto& info : infos) {
      if (info.IsFile()) files.push_back(local_entry(info));
    }
    return files;
  }

  arrow::Status create_local_parent(const std::filesystem::path& file) {
    return file.has_parent_path() ? local_.CreateDir(file.parent_path(), true) : arrow::Status::OK();
  }

  detail::HostFileSystem host_;
  arrow::fs::LocalFileSystem local_;
};

}  // namespace nativesource
