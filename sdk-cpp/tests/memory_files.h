// A host's file system in memory. Its field numbers are written out, so that they check the SDK's.
#pragma once

#include <condition_variable>
#include <mutex>

#include "host.h"

class MemoryFiles {
 public:
  enum Kind { Status = 1, List, Open, Read, Create, Write, Finish, Close, Rename, Delete, DescribeStore };

  /// Thrown to answer with a Failure.
  struct Failure {
    int kind;
    std::string message;
  };

  /// One of Arrow's threads may hold the last reference to a file for a moment.
  ~MemoryFiles() {
    std::unique_lock lock(mutex_);
    EXPECT_TRUE(closed_.wait_for(lock, std::chrono::seconds(30), [&] { return open_.empty(); }))
        << "files were left open";
  }

  /// An OpenRequestCompanion that offers file formats and these files.
  Builder lend() {
    const auto function = reinterpret_cast<std::uint64_t>(&call);
    const std::string fixed = "\11" + std::string(reinterpret_cast<const char*>(&function), 8);
    const auto context = Builder().integer(2, reinterpret_cast<std::int64_t>(this));
    return Builder().bytes(1000, "\6\11").bytes(1005, fixed + context.str());
  }

  Settings files;
  bool atomic_rename = false;
  bool atomic_create = true;
  std::array<std::atomic<int>, DescribeStore + 1> requests{};
  /// These run outside the lock.
  std::function<void(Kind)> before = [](Kind) {};
  std::function<void(Kind)> after = [](Kind) {};

 private:
  struct File {
    std::string location;
    /// What was opened, or has been written.
    std::string bytes;
  };

  static int call(std::int64_t context, const std::uint8_t* bytes, std::int64_t length,
                  const NativeSourceBuffer* buffers, std::int64_t count, SparkDsSink send, void* sink) {
    auto& self = *reinterpret_cast<MemoryFiles*>(context);
    const Message request({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(length)});
    const auto kind = static_cast<Kind>(request.one_of(Status, DescribeStore));
    Builder reply;
    try {
      if (kind != Close) self.before(kind);
      reply = self.answer(kind, request.message(kind), {buffers, buffers + count});
      if (kind != Close) self.after(kind);
    } catch (const Failure& failure) {
      if (kind == Finish) self.answer(Close, request.message(kind), {});
      if (kind == Open || kind == Create) self.open_.erase(Message(reply.str()).int64(3));
      reply = Builder().message(1, Builder().integer(1, failure.kind).bytes(2, failure.message));
    }
    send(sink, bytes_of(reply), std::ssize(reply.str()));
    return 0;
  }

  Builder answer(Kind kind, const Message& request, std::span<const NativeSourceBuffer> buffers) {
    const std::scoped_lock lock(mutex_);
    ++requests[kind];
    const std::string location(request.bytes(1));
    Builder reply;
    switch (kind) {
      case Status:
        if (files.contains(location) || !below(location).empty()) reply.message(2, entry(location));
        break;
      case List: {
        std::set<std::string> found;
        for (const auto& file : below(location))
          found.insert(request.boolean(2) ? file : file.substr(0, file.find('/', location.size() + 1)));
        for (auto name = found.rbegin(); name != found.rend(); ++name) reply.message(2, entry(*name));
        break;
      }
      case Open: return open(request.message(1));
      case Read: {
        const auto& file = open_.at(request.int64(1));
        const auto offsets = request.repeated_int32(2);
        EXPECT_EQ(offsets.size(), buffers.size());
        for (std::size_t i = 0; i < buffers.size(); ++i) {
          auto* const target = reinterpret_cast<char*>(buffers[i].data);
          EXPECT_EQ(file.bytes.copy(target, buffers[i].length, offsets[i]), std::size_t(buffers[i].length));
        }
        break;
      }
      case Create: return add({location, ""});
      case Write:
        for (const auto buffer : buffers)
          open_.at(request.int64(1)).bytes.append(reinterpret_cast<char*>(buffer.data), buffer.length);
        break;
      case Finish:
        files[open_.at(request.int64(1)).location] = open_.at(request.int64(1)).bytes;
        [[fallthrough]];
      case Close:
        open_.erase(request.int64(1));
        closed_.notify_all();
        break;
      case Rename: {
        const std::string to(request.bytes(2));
        if (!files.contains(location)) throw Failure{1, "no " + location};
        if (files.contains(to)) throw Failure{2, to + " exists"};
        files[to] = files.extract(location).mapped();
        break;
      }
      case Delete:
        for (const auto& file : below(location)) files.erase(file);
        files.erase(location);
        break;
      case DescribeStore: reply.message(4, Builder().boolean(1, atomic_rename).boolean(2, atomic_create));
    }
    return reply;
  }

  Strings below(const std::string& directory) const {
    Strings found;
    for (const auto& [location, bytes] : files) {
      if (location.starts_with(directory + '/')) found.push_back(location);
    }
    return found;
  }

  std::string version(const std::string& location) const {
    return std::to_string(std::hash<std::string>()(files.at(location)));
  }

  Builder entry(const std::string& location) const {
    auto entry = Builder().bytes(1, location);
    if (!files.contains(location)) return entry.boolean(2, true);
    return entry.integer(3, std::ssize(files.at(location))).bytes(4, version(location));
  }

  Builder open(const Message& named) {
    const std::string location(named.bytes(1));
    if (!files.contains(location)) throw Failure{1, "no " + location};
    if (!named.bytes(4).empty() && named.bytes(4) != version(location))
      throw Failure{0, location + " has changed"};
    return add({location, files.at(location)}).message(2, entry(location));
  }

  Builder add(File file) {
    open_[++last_number_] = std::move(file);
    return Builder().integer(3, last_number_);
  }

  std::mutex mutex_;
  std::condition_variable closed_;
  std::map<std::int64_t, File> open_;
  std::int64_t last_number_ = 0;
};

/// For `before` or `after`.
inline auto failing(MemoryFiles::Kind wanted, int kind = 0) {
  return [=](MemoryFiles::Kind asked) {
    if (asked == wanted) throw MemoryFiles::Failure{kind, "the store is down"};
  };
}
