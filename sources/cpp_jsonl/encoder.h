// Batches as lines of JSON.
#pragma once

#include <arrow/api.h>
#include <arrow/util/float16.h>
#include <nativesource/error.h>
#include <nativesource/schema/declared.h>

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
  /// Names and extension types come from `field`, since those inside the array are the sender's choice.
  Encoder(const arrow::ArrayData& data, const arrow::Field& field)
      : type_(field.type()->id()),
        name_(field.name()),
        validity_(data.MayHaveNulls() ? buffer(data, 0) : nullptr),
        values_(buffer(data, 1)),
        bytes_(reinterpret_cast<const char*>(buffer(data, 2))) {
    read_parameters(field);
    for (int i = 0; i < field.type()->num_fields(); ++i) {
      const auto& child = *field.type()->field(i);
      children_.emplace_back(*data.child_data[i], child);
      Output key;
      key.append(i == 0 ? "" : ",");
      key.append_quoted(child.name().size() * 6, [&](char* out) { return put_escaped(out, child.name()); });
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
      case Type::MAP: return write_array(value<std::int32_t>(row), value<std::int32_t>(row + 1), output);
      case Type::FIXED_SIZE_LIST: return write_array(row * size_, (row + 1) * size_, output);
      case Type::STRING: {
        const auto text = bytes(row);
        return output.append_quoted(text.size() * 6, [&](char* out) { return put_escaped(out, text); });
      }
      case Type::BINARY: return write_binary(bytes(row), output);
      case Type::FIXED_SIZE_BINARY: {
        const std::string_view data(reinterpret_cast<const char*>(values_) + row * size_, size_);
        if (!is_uuid_) return write_binary(data, output);
        return output.append_quoted(scalar_room, [&](char* out) { return put_uuid(out, data); });
      }
      default: return output.append(scalar_room, [&](char* out) { return put_scalar(out, row); });
    }
  }

 private:
  void read_parameters(const arrow::Field& field) {
    using arrow::Type;
    const auto& type = *field.type();
    switch (type_) {
      case Type::TIMESTAMP:
        unit_ = static_cast<const arrow::TimestampType&>(type).unit();
        zone_ = static_cast<const arrow::TimestampType&>(type).timezone().empty() ? "" : "Z";
        break;
      case Type::TIME32:
      case Type::TIME64: unit_ = static_cast<const arrow::TimeType&>(type).unit(); break;
      case Type::DURATION: unit_ = static_cast<const arrow::DurationType&>(type).unit(); break;
      case Type::DECIMAL128:
      case Type::DECIMAL256:
        scale_ = static_cast<const arrow::DecimalType&>(type).scale();
        if (scale_ < 0 || scale_ > 76) nativesource::fail("the scale of ", type, " is not from 0 to 76");
        break;
      case Type::FIXED_SIZE_LIST:
        size_ = static_cast<const arrow::FixedSizeListType&>(type).list_size();
        break;
      case Type::FIXED_SIZE_BINARY:
        size_ = type.byte_width();
        is_uuid_ = size_ == 16 && field.metadata() &&
                   field.metadata()->Get(nativesource::extension_name_key).ValueOr("") == "arrow.uuid";
        break;
      default: break;
    }
  }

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

  static void write_binary(std::string_view data, Output& output) {
    output.append_quoted((data.size() / 3 + 1) * 4, [&](char* out) { return put_base64(out, data); });
  }

  void write_array(std::int64_t first, std::int64_t end, Output& output) const {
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
      case Type::HALF_FLOAT:
        return put_float(out, arrow::util::Float16::FromBits(value<std::uint16_t>(row)).ToFloat());
      case Type::FLOAT: return put_float(out, value<float>(row));
      case Type::DOUBLE: return put_float(out, value<double>(row));
      default: return put(put_as_string(put(out, "\""), row), "\"");
    }
  }

  char* put_as_string(char* out, std::int64_t row) const {
    using arrow::Type;
    switch (type_) {
      case Type::DECIMAL128: return put_decimal(out, value<__int128_t>(row), scale_);
      case Type::DECIMAL256: {
        const auto text =
            arrow::Decimal256(values_ + row * arrow::Decimal256Type::kByteWidth).ToIntegerString();
        const bool is_negative = text.starts_with('-');
        return put_scaled(out, is_negative, std::string_view(text).substr(is_negative ? 1 : 0), scale_);
      }
      case Type::DATE32: return put_date(out, value<std::int32_t>(row));
      case Type::TIME32: return put_temporal(out, value<std::int32_t>(row));
      case Type::TIME64:
      case Type::TIMESTAMP:
      case Type::DURATION: return put_temporal(out, value<std::int64_t>(row));
      case Type::INTERVAL_MONTHS: return put_months(out, value<std::int32_t>(row));
      case Type::INTERVAL_MONTH_DAY_NANO: {
        const auto interval = value<arrow::MonthDayNanoIntervalType::MonthDayNanos>(row);
        return put_calendar_interval(out, interval.months, interval.days, interval.nanoseconds);
      }
      default: nativesource::fail("cannot write the type ", arrow::internal::ToString(type_));
    }
  }

  char* put_temporal(char* out, std::int64_t count) const {
    switch (unit_) {
      case arrow::TimeUnit::SECOND: return put_temporal<1>(out, count);
      case arrow::TimeUnit::MILLI: return put_temporal<1000>(out, count);
      case arrow::TimeUnit::MICRO: return put_temporal<1'000'000>(out, count);
      default: return put_temporal<nanos_per_second>(out, count);
    }
  }

  template <std::int64_t PerSecond>
  char* put_temporal(char* out, std::int64_t count) const {
    if (type_ == arrow::Type::TIMESTAMP) return put(put_timestamp<PerSecond>(out, count), zone_);
    if (type_ == arrow::Type::DURATION) return put_duration<PerSecond>(out, count);
    if (count < 0 || count > seconds_per_day * PerSecond)
      nativesource::fail("expected a time of day in '", name_, "' but found ", count, " ", unit_);
    return put_time<PerSecond>(out, count);
  }

  arrow::Type::type type_;
  std::string name_;
  const std::uint8_t* validity_;
  const std::uint8_t* values_;
  const char* bytes_;
  int scale_ = 0;
  /// The bytes of a fixed-size binary, or the elements of a fixed-size list.
  std::int64_t size_ = 0;
  bool is_uuid_ = false;
  arrow::TimeUnit::type unit_ = arrow::TimeUnit::MICRO;
  std::string_view zone_;
  /// In a struct, what stands before the value: `,"name":`.
  std::string key_;
  std::vector<Encoder> children_;
};

}  // namespace cpp_jsonl
