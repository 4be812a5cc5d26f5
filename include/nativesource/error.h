// Failures. Throw any exception: the SDK hands its text to the host.
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

namespace nativesource {

/// An exception that keeps its whole text, even past a NUL.
class Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }
  const std::string& message() const noexcept { return message_; }

 private:
  std::string message_;
};

namespace detail {

template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return std::move(text).str();
}

/// The text of the exception that is being handled.
inline std::string current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error.message();
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "the source threw something that is not a std::exception";
  }
}

/// A C string would end at the first NUL.
inline std::string escape_nul(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '\0' ? std::string_view("\\0") : std::string_view(&letter, 1);
  }
  return escaped;
}

}  // namespace detail

/// Throws an Error whose text is the parts, one after another.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(detail::concatenate(parts...));
}

/// Throws if an Arrow call failed. Arrow keeps the reason of a system call apart from its message.
inline void check(const arrow::Status& status) {
  if (status.ok()) return;
  if (status.detail() && status.detail()->type_id() == std::string_view("arrow::ErrnoDetail"))
    fail(status.message(), ": ", status.detail()->ToString());
  throw Error(status.message());
}

/// Returns the value of an Arrow call, or throws.
template <class T>
T unwrap(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Runs `action`, and puts `context` in front of its error.
template <class Action>
auto with_context(std::string_view context, Action action) {
  try {
    return action();
  } catch (...) {
    fail(context, ": ", detail::current_error());
  }
}

}  // namespace nativesource
