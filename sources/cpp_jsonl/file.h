// Files that reach the disk, and their locks.
#pragma once

#include <fcntl.h>
#include <nativesource/error.h>
#include <nativesource/log.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>

namespace cpp_jsonl {

namespace fs = std::filesystem;
namespace ns = nativesource;

class File {
 public:
  File(fs::path path, int flags)
      : path_(std::move(path)),
        descriptor_(retry("open", [&] { return ::open(path_.c_str(), flags | O_CLOEXEC, 0666); })) {}
  /// Null if there is no such file.
  static std::unique_ptr<File> open_if_present(fs::path path, int flags) {
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC);
    if (descriptor >= 0) return std::unique_ptr<File>(new File(descriptor, std::move(path)));
    return errno == ENOENT ? nullptr : std::make_unique<File>(std::move(path), flags);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  void seek(std::size_t position) const {
    retry("seek in", [&] { return ::lseek(descriptor_, static_cast<off_t>(position), SEEK_SET); });
  }

  std::string read_to_end() const {
    std::string text;
    std::array<char, 8192> chunk{};
    while (const auto count = retry("read", [&] { return ::read(descriptor_, chunk.data(), chunk.size()); }))
      text.append(chunk.data(), count);
    return text;
  }

  void write(std::string_view bytes) const {
    while (!bytes.empty())
      bytes.remove_prefix(retry("write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }

  void truncate(std::size_t size) const {
    retry("truncate", [&] { return ::ftruncate(descriptor_, static_cast<off_t>(size)); });
  }

  void touch() const noexcept { ::futimens(descriptor_, nullptr); }

  void sync() const {
    retry("sync", [&] { return ::fsync(descriptor_); });
  }

  /// Held until the file closes or the process dies. Unlike a lock of fcntl, it also keeps out the other
  /// threads of this process.
  void lock() const {
    retry("lock", [&] { return ::flock(descriptor_, LOCK_EX); });
  }

  /// `kind` is LOCK_SH or LOCK_EX.
  bool try_lock(int kind) const { return ::flock(descriptor_, kind | LOCK_NB) == 0; }

  /// Whether it is certain that no other descriptor or name leads to this file. Linux grants a write
  /// lease only then. Its default signal, for a lease that is broken, would end the process.
  bool is_unshared() const {
#ifdef F_SETLEASE
    struct stat status{};
    return ::fstat(descriptor_, &status) == 0 && status.st_nlink == 1 &&
           ::fcntl(descriptor_, F_SETSIG, SIGURG) == 0 && ::fcntl(descriptor_, F_SETLEASE, F_WRLCK) == 0 &&
           ::fcntl(descriptor_, F_SETLEASE, F_UNLCK) == 0;
#else
    return false;
#endif
  }

 private:
  File(int descriptor, fs::path path) : path_(std::move(path)), descriptor_(descriptor) {}

  template <class Call>
  std::invoke_result_t<Call> retry(const char* verb, Call call) const {
    while (true) {
      const auto result = call();
      if (result >= 0) return result;
      const int error = errno;
      if (error != EINTR) ns::fail("cannot ", verb, " ", path_, ": ", std::generic_category().message(error));
    }
  }

  fs::path path_;
  int descriptor_;
};

inline std::string read_file(const fs::path& path) { return File(path, O_RDONLY).read_to_end(); }

inline void write_durable_file(const fs::path& path, std::string_view text) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(text);
  file.sync();
}

inline bool rename_if_present(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error && error != std::errc::no_such_file_or_directory)
    ns::fail("cannot rename ", from, ": ", error.message());
  return !error;
}

/// For tidying up, which must not fail a commit that has gone through.
template <class Action>
void warn_on_failure(Action action) {
  try {
    action();
  } catch (const std::exception& error) {
    ns::log(ns::Level::Warn, error.what());
  }
}

/// Makes the names in a directory survive a power cut.
inline void sync_directory(const fs::path& directory) { File(directory, O_RDONLY | O_DIRECTORY).sync(); }

/// `directory` is absolute.
inline void create_durable_directory(const fs::path& directory) {
  if (fs::is_directory(directory)) return;
  create_durable_directory(directory.parent_path());
  std::error_code error;
  fs::create_directory(directory, error);
  if (error) ns::fail("cannot create the directory ", directory, ": ", error.message());
  sync_directory(directory.parent_path());
}

}  // namespace cpp_jsonl
