// Keeping secrets out of the errors and logs of an open. The host does that for later calls, but it learns
// which options are secret only from the reply to this one.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "nativesource/error.h"

namespace nativesource::detail {

/// While one exists, it holds the secrets of its thread.
class Redaction {
 public:
  /// Values by their keys.
  using Secrets = std::map<std::string, std::string>;

  /// Runs `action`, and takes the secrets out of its error and of what this thread logs.
  template <class Action>
  static void during(const Secrets& secrets, Action action) {
    const Redaction redaction(secrets);
    try {
      action();
    } catch (...) {
      throw Error(apply(current_error()));
    }
  }

  /// The text with `<key>` in place of each of this thread's secrets.
  static std::string apply(std::string text) {
    if (current_ == nullptr) return text;
    std::string redacted;
    for (std::string_view rest = text; !rest.empty();) {
      // One value may start with another.
      std::string_view key;
      std::size_t longest = 0;
      for (const auto& [name, value] : *current_) {
        if (value.size() <= longest || !rest.starts_with(value)) continue;
        key = name;
        longest = value.size();
      }
      if (longest == 0) {
        redacted += rest.front();
        rest.remove_prefix(1);
      } else {
        redacted.append("<").append(key).append(">");
        rest.remove_prefix(longest);
      }
    }
    return redacted;
  }

  Redaction(const Redaction&) = delete;
  Redaction& operator=(const Redaction&) = delete;

 private:
  explicit Redaction(const Secrets& secrets) : outer_(std::exchange(current_, &secrets)) {}
  ~Redaction() { current_ = outer_; }

  static inline thread_local const Secrets* current_ = nullptr;
  const Secrets* outer_;
};

}  // namespace nativesource::detail
