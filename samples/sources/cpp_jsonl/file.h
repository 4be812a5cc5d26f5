// Files that reach the disk, and the lock on a directory.
#pragma once

#include <fcntl.h>
#include <nativesource/error.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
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
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(descriptor_); }

  std::string read_all() const {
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

  void sync() const {
    retry("sync", [&] { return ::fsync(descriptor_); });
  }

  /// Held until the file closes or the process dies. Unlike a lock of fcntl, it also keeps out the other
  /// threads of this process.
  void lock() const {
    retry("lock", [&] { return ::flock(descriptor_, LOCK_EX); });
  }

 private:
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
