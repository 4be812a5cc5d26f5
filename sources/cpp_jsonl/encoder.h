// Batches as lines of JSON.
#pragma once

#include <arrow/api.h>
#include <nativesource/error.h>

#include <string>
#include <vector>

#include "iso8601.h"

namespace cpp_jsonl {

/// Text that grows at its end, with one check of the capacity for each value.
class Output {
 public:
  /// Calls `write` with room for `size` bytes. It returns where it stopped.
  template <class Write>
  void append(std::size_t size, Write write) {
    if (bytes_.size() - used_ < size) bytes_.resize(std::max(bytes_.size() * 2, used_ + size));
    used_ = write(bytes_.data() + used_) - bytes_.data();
  }

  void append(std::string_view text) {
    append(text.size(), [&](char* out) { return put(out, text); });
  }

  template <class Write>
  void append_quoted(std::size_t size, Write write) {
    append(size + 2, [&](char* out) { return put(write(put(out, "\"")), "\""); });
  }

  std::string_view text() const { return {bytes_.data(), used_}; }
  void clear() { used_ = 0; }

 private:
  std::string bytes_;
  std::size_t used_ = 0;
};

/// Writes the values of one array, which has a plain type and no offset at any level, and must outlive it.
class Encoder {
 public:
  explicit Encoder(const arrow::ArrayData& data) : Encoder(data, *data.type) {}

  /// The names come from `type`, since those of a map's entries are the sender's choice.
  Encoder(const arrow::ArrayData& data, const arrow::DataType& type)
      : type_(type.id()),
        validity_(data.MayHaveNulls() ? buffer(data, 0) : nullptr),
        values_(buffer(data, 1)),
        bytes_(reinterpret_cast<const char*>(buffer(data, 2))) {
    if (type_ == arrow::Type::TIMESTAMP && !static_cast<const arrow::TimestampType&>(type).timezone().empty())
      zone_ = "Z";
    if (type_ == arrow::Type::DECIMAL128) scale_ = static_cast<const arrow::DecimalType&>(type).scale();
    if (scale_ < 0 || scale_ > 38) nativesource::fail("the scale of ", type, " is not from 0 to 38");
    for (int i = 0; i < type.num_fields(); ++i) {
      const auto& field = *type.field(i);
      children_.emplace_back(*data.child_data[i], *field.type());
      Output key;
      key.append(i == 0 ? "" : ",");
      key.append_quoted(field.name().size() * 6, [&](char* out) { return put_escaped(out, field.name()); });
      key.append(":");
      children_.back().key_ = key.text();
    }
  }

  void write(std::int64_t row, Output& output) const {
    using arrow::Type;
    if (type_ == Type::NA || (validity_ != nullptr && !arrow::bit_util::GetBit(validity_, row)))
      return output.append("null");
    switch (type_) {
      case Type::STRUCT: return write_object(row, output);
      case Type::LIST:
      case Type::MAP: return write_array(row, output);
      case Type::STRING: {
        const auto text = bytes(row);
        return output.append_quoted(text.size() * 6, [&](char* out) { return put_escaped(out, text); });
      }
      case Type::BINARY: {
        const auto data = bytes(row);
        return output.append_quoted((data.size() / 3 + 1) * 4,
                                    [&](char* out) { return put_base64(out, data); });
      }
      default: return output.append(scalar_room, [&](char* out) { return put_scalar(out, row); });
    }
  }

 private:
  static const std::uint8_t* buffer(const arrow::ArrayData& data, std::size_t index) {
    return index < data.buffers.size() && data.buffers[index] ? data.buffers[index]->data() : nullptr;
  }

  /// Buffers from another runtime may not be aligned.
  template <class T>
  T value(std::int64_t row) const {
    T result;
    std::memcpy(&result, values_ + row * sizeof(T), sizeof(T));
    return result;
  }

  std::string_view bytes(std::int64_t row) const {
    return {bytes_ + value<std::int32_t>(row), bytes_ + value<std::int32_t>(row + 1)};
  }

  void write_object(std::int64_t row, Output& output) const {
    output.append("{");
    for (const auto& child : children_) {
      output.append(child.key_);
      child.write(row, output);
    }
    output.append("}");
  }

  void write_array(std::int64_t row, Output& output) const {
    const auto first = value<std::int32_t>(row);
    const auto end = value<std::int32_t>(row + 1);
    output.append("[");
    for (auto element = first; element < end; ++element) {
      if (element != first) output.append(",");
      children_[0].write(element, output);
    }
    output.append("]");
  }

  char* put_scalar(char* out, std::int64_t row) const {
    using arrow::Type;
    switch (type_) {
      case Type::BOOL: return arrow::bit_util::GetBit(values_, row) ? put(out, "true") : put(out, "false");
      case Type::INT8: return put_integer(out, value<std::int8_t>(row));
      case Type::INT16: return put_integer(out, value<std::int16_t>(row));
      case Type::INT32: return put_integer(out, value<std::int32_t>(row));
      case Type::INT64: return put_integer(out, value<std::int64_t>(row));
      case Type::FLOAT: return put_float(out, value<float>(row));
      case Type::DOUBLE: return put_float(out, value<double>(row));
      default: return put(put_as_string(put(out, "\""), row), "\"");
    }
  }

  char* put_as_string(char* out, std::int64_t row) const {
    using arrow::Type;
    switch (type_) {
      case Type::DECIMAL128: return put_decimal(out, value<__int128_t>(row), scale_);
      case Type::DATE32: return put_date(out, value<std::int32_t>(row));
      case Type::TIMESTAMP: return put(put_timestamp(out, value<std::int64_t>(row)), zone_);
      case Type::INTERVAL_MONTHS: return put_months(out, value<std::int32_t>(row));
      case Type::DURATION: return put_duration(out, value<std::int64_t>(row));
      case Type::INTERVAL_MONTH_DAY_NANO: {
        const auto interval = value<arrow::MonthDayNanoIntervalType::MonthDayNanos>(row);
        return put_calendar_interval(out, interval.months, interval.days, interval.nanoseconds);
      }
      default: nativesource::fail("cannot write the type ", arrow::internal::ToString(type_));
    }
  }

  arrow::Type::type type_;
  const std::uint8_t* validity_;
  const std::uint8_t* values_;
  const char* bytes_;
  int scale_ = 0;
  std::string_view zone_;
  /// In a struct, what stands before the value: `,"name":`.
  std::string key_;
  std::vector<Encoder> children_;
};

}  // namespace cpp_jsonl
