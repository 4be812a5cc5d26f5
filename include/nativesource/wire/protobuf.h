// As much of the Protocol Buffers encoding as the contract uses. With no runtime to link, nothing can
// clash with another library's.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "nativesource/error.h"

namespace nativesource::wire {

enum class WireType : std::uint8_t {
  Varint = 0,
  Fixed64 = 1,
  Bytes = 2,
  GroupStart = 3,
  GroupEnd = 4,
  Fixed32 = 5
};

/// One level of a message. It refers to the bytes that it was parsed from. A missing field has its
/// default value, and the last of several wins.
class Message {
 public:
  explicit Message(std::string_view bytes) : bytes_(bytes) {
    std::size_t groups = 0;
    while (!bytes.empty()) {
      const auto tag = take_varint(bytes);
      if (tag >> 3 == 0 || tag >> 32 != 0) malformed();
      Field field{.number = static_cast<int>(tag >> 3), .type = static_cast<WireType>(tag & 7)};
      switch (field.type) {
        case WireType::Varint: field.integer = take_varint(bytes); break;
        case WireType::Fixed64: std::memcpy(&field.integer, take(bytes, 8).data(), 8); break;
        case WireType::Bytes: field.bytes = take(bytes, take_varint(bytes)); break;
        case WireType::GroupStart: ++groups; break;
        case WireType::GroupEnd:
          if (groups-- == 0) malformed();
          break;
        case WireType::Fixed32: take(bytes, 4); break;
        default: malformed();
      }
      if (groups == 0) fields_.push_back(field);
    }
    if (groups != 0) malformed();
  }

  std::int64_t int64(int number) const {
    return static_cast<std::int64_t>(last(number, WireType::Varint).integer);
  }
  std::int32_t int32(int number) const { return static_cast<std::int32_t>(int64(number)); }
  std::uint64_t fixed64(int number) const {
    static_assert(std::endian::native == std::endian::little);
    return last(number, WireType::Fixed64).integer;
  }
  bool boolean(int number) const { return int64(number) != 0; }
  std::string_view bytes(int number) const { return last(number, WireType::Bytes).bytes; }
  Message message(int number) const { return Message(bytes(number)); }

  /// Whether the message numbered `number` is set, even if it is empty.
  bool has(int number) const { return one_of(number, number) != 0; }

  /// Which of the messages numbered `first` to `last` is set, or 0.
  int one_of(int first, int last) const {
    int found = 0;
    for (const auto& field : fields_) {
      if (field.type == WireType::Bytes && field.number >= first && field.number <= last)
        found = field.number;
    }
    return found;
  }

  std::vector<std::string_view> repeated_bytes(int number) const {
    std::vector<std::string_view> values;
    for (const auto& field : fields_) {
      if (field.number == number && field.type == WireType::Bytes) values.push_back(field.bytes);
    }
    return values;
  }

  /// Packed or not.
  std::vector<int> repeated_int32(int number) const {
    std::vector<int> values;
    for (auto field : fields_) {
      if (field.number != number) continue;
      if (field.type == WireType::Varint) values.push_back(static_cast<int>(field.integer));
      while (!field.bytes.empty()) values.push_back(static_cast<int>(take_varint(field.bytes)));
    }
    return values;
  }

  /// The bytes that it was parsed from.
  std::string_view str() const { return bytes_; }

 private:
  struct Field {
    int number = 0;
    WireType type = WireType::Varint;
    std::uint64_t integer = 0;
    std::string_view bytes{};
  };

  [[noreturn]] static void malformed() { fail("the bytes are not a Protocol Buffers message"); }

  static std::string_view take(std::string_view& bytes, std::uint64_t count) {
    if (count > bytes.size()) malformed();
    const auto taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
  }

  static std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(bytes, 1)[0]);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    malformed();
  }

  Field last(int number, WireType type) const {
    Field found;
    for (const auto& field : fields_) {
      if (field.number == number && field.type == type) found = field;
    }
    return found;
  }

  std::string_view bytes_;
  std::vector<Field> fields_;
};

/// Writes a message, field by field.
class Builder {
 public:
  Builder& integer(int number, std::int64_t value) {
    tag(number, WireType::Varint);
    varint(static_cast<std::uint64_t>(value));
    return *this;
  }

  Builder& boolean(int number, bool value) { return integer(number, value ? 1 : 0); }

  Builder& bytes(int number, std::string_view value) {
    tag(number, WireType::Bytes);
    varint(value.size());
    bytes_ += value;
    return *this;
  }

  Builder& message(int number, const Builder& value) { return bytes(number, value.bytes_); }

  const std::string& str() const { return bytes_; }

 private:
  void tag(int number, WireType type) {
    varint(static_cast<std::uint64_t>(number) << 3 | static_cast<std::uint64_t>(type));
  }

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  std::string bytes_;
};

}  // namespace nativesource::wire
