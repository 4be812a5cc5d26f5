// What the writes that have not ended say about themselves, so that a commit can tell which are dead.
//
// Each open writer and each staged file has an empty marker in `_pending`, whose name says it all. That
// directory is small however many files have been committed, and is there only while it has a marker.
#pragma once

#include <chrono>
#include <condition_variable>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "file.h"
#include "names.h"

namespace cpp_jsonl {

inline constexpr const char* pending_name = "_pending";

/// Names the processes that see each other's locks in a directory: those of one running kernel, with the
/// same mount. Where that is unknown, or locks do nothing, no two calls give the same name.
inline std::string lock_scope(const fs::path& directory) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  const File holder(directory, O_RDONLY);
  holder.try_lock(LOCK_SH);
  struct stat status{};
  if (boot.empty() || File(directory, O_RDONLY).try_lock(LOCK_EX) || ::stat(directory.c_str(), &status) != 0)
    return random_id();
  return boot + '.' + std::to_string(status.st_dev);
}

/// A task, or without a file the writer that began its write.
struct Owner {
  std::string write_id;
  std::string query_key;
  std::optional<std::int64_t> epoch;
  std::string file;

  static Owner writer(std::string write_id) { return {std::move(write_id), "", std::nullopt, ""}; }
  bool is_writer() const { return file.empty(); }
};

struct Marker {
  static constexpr std::string_view version = "1";
  /// The state of a task that has reported its file, and of a batch writer that was detached.
  static constexpr const char* finished = "finished";
  /// That of a batch writer whose commit or abort is removing the files.
  static constexpr const char* ended = "ended";

  Owner owner;
  /// One of the above, or the `lock_scope` of the process that is at work.
  std::string state;

  std::string name() const {
    const auto epoch = owner.epoch ? std::to_string(*owner.epoch) : "";
    return std::string(version) + '@' + owner.write_id + '@' + owner.query_key + '@' + epoch + '@' +
           owner.file + '@' + state;
  }

  static std::optional<Marker> parse(std::string_view name) {
    std::vector<std::string> fields(1);
    for (const char letter : name) {
      if (letter == '@') {
        fields.emplace_back();
      } else {
        fields.back() += letter;
      }
    }
    if (fields.size() != 6 || fields[0] != version) return std::nullopt;
    Marker marker{{fields[1], fields[2], std::nullopt, fields[4]}, fields[5]};
    if (std::int64_t epoch = 0; std::istringstream(fields[3]) >> epoch) marker.owner.epoch = epoch;
    return marker;
  }
};

/// A marker whose process lives. Those in its scope see its lock, and the others see it touched.
class Claim {
 public:
  static constexpr std::chrono::hours heartbeat{1};
  /// Far longer than clocks differ or machines pause.
  static constexpr std::chrono::days expiry{7};

  Claim(const fs::path& directory, Owner owner)
      : pending_(directory / pending_name),
        marker_{std::move(owner), lock_scope(directory)},
        file_(create()),
        heart_([this](const std::stop_token& stop) { beat(stop); }) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    heart_ = {};
    // In this order, since a marker that nobody locks is that of a dead process.
    ::unlink(path().c_str());
    file_.reset();
    ::rmdir(pending_.c_str());
  }

  const std::string& scope() const { return marker_.state; }

  /// Leaves a marker that outlives the process. False if the end of the write has removed this one.
  bool leave(const char* state) const {
    return rename_if_present(path(), pending_ / Marker{marker_.owner, state}.name());
  }

  /// Leaves none.
  void withdraw() const { fs::remove(path()); }

  /// After this, not even a power cut makes the owner look killed.
  void sync() const {
    if (const auto pending = File::open_if_present(pending_, O_RDONLY)) pending->sync();
  }

 private:
  fs::path path() const { return pending_ / marker_.name(); }

  /// A commit removes the directory while it is empty, and the marker while it is not locked.
  std::unique_ptr<File> create() const {
    for (int attempts = 1;; ++attempts) {
      try {
        if (fs::create_directory(pending_)) {
          std::error_code unsupported;
          fs::permissions(pending_, fs::status(pending_.parent_path()).permissions(), unsupported);
        }
        auto file = std::make_unique<File>(path(), O_WRONLY | O_CREAT | O_EXCL);
        file->lock();
        if (!fs::exists(path())) ns::fail("another process keeps removing ", path());
        return file;
      } catch (const std::exception&) {
        if (attempts == 100) throw;
      }
    }
  }

  void beat(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    while (!alarm.wait_for(lock, stop, heartbeat, [&] { return stop.stop_requested(); })) file_->touch();
  }

  fs::path pending_;
  Marker marker_;
  std::unique_ptr<File> file_;
  std::jthread heart_;
};

}  // namespace cpp_jsonl
