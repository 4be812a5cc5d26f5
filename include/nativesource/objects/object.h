// What stands behind a handle.
#pragma once

#include <optional>
#include <string>

#include "nativesource/error.h"
#include "nativesource/wire/fields.h"
#include "nativesource/wire/protobuf.h"
#include "spark_datasource.h"

namespace nativesource::detail {

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The fields of the OpenReply.
  virtual wire::Builder opened() { return {}; }

  /// Returns the fields of the reply to the call numbered `call`, if it has a reply.
  virtual std::optional<wire::Builder> call(int call, const wire::Message& /*request*/) { refuse(call); }
  virtual void read(ArrowArrayStream& /*out*/) { fail("only a partition reader can be read"); }
  virtual void write(ArrowArrayStream& /*in*/) { fail("only a data writer can be written"); }

 protected:
  [[noreturn]] static void refuse(int call) { fail("this handle does not answer the call numbered ", call); }
};

inline wire::Builder bytes_reply(std::string_view bytes) {
  return wire::Builder().bytes(wire::only_field, bytes);
}

/// A value that is computed at most once. If that fails, it fails the same way ever after.
template <class T>
class Once {
 public:
  template <class Compute>
  const T& get(Compute compute) {
    if (error_) throw Error(*error_);
    if (value_) return *value_;
    try {
      return value_.emplace(compute());
    } catch (...) {
      error_ = current_error();
      throw;
    }
  }

  bool succeeded() const { return value_.has_value(); }
  bool started() const { return value_ || error_; }

 private:
  std::optional<T> value_;
  std::optional<std::string> error_;
};

}  // namespace nativesource::detail
