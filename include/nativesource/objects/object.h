// What stands behind a handle.
#pragma once

#include <arrow/type_fwd.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "nativesource/error.h"
#include "nativesource/wire/fields.h"
#include "nativesource/wire/protobuf.h"
#include "spark_datasource.h"

namespace nativesource::detail {

/// Values of wire::Extension.
using Extensions = std::set<int>;

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// What the object has, besides what every object of its source has.
  virtual Extensions extensions() { return {}; }

  /// The fields of the OpenReply and its companion, but for the extensions.
  virtual wire::Builder opened(const Extensions& /*in_force*/) { return {}; }

  /// Answers InferSchema or InferFileSchema, with null if the user must give the columns.
  virtual std::shared_ptr<arrow::Schema> infer_schema(int call, const wire::Message& /*request*/) {
    refuse(call);
  }

  /// Returns the fields of the reply to any other call numbered `call`, if it has a reply.
  virtual std::optional<wire::Builder> call(int call, const wire::Message& /*request*/) { refuse(call); }

  /// The ScanLayout that goes with the reply to PlanPartitions.
  virtual wire::Builder layout() { return {}; }

  virtual void read(ArrowArrayStream& /*out*/) { fail("only a partition reader can be read"); }
  virtual void write(ArrowArrayStream& /*in*/) { fail("only a data writer can be written"); }

 protected:
  [[noreturn]] static void refuse(int call) { fail("this handle does not answer the call numbered ", call); }
};

inline wire::Builder bytes_reply(std::string_view bytes) {
  return wire::Builder().bytes(wire::only_field, bytes);
}

/// A message with the entries in its map field `number`.
inline wire::Builder encode_map(int number, const std::map<std::string, std::string>& entries) {
  wire::Builder message;
  for (const auto& [key, value] : entries)
    message.message(number,
                    wire::Builder().bytes(wire::MapEntry::Key, key).bytes(wire::MapEntry::Value, value));
  return message;
}

/// A size as an int64, which must not turn negative.
inline std::int64_t saturate(std::uint64_t size) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(size, std::numeric_limits<std::int64_t>::max()));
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
