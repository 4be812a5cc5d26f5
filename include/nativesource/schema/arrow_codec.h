// Arrow schemas as ArrowSchema messages, and back.
#pragma once

#include <arrow/c/bridge.h>

#include <charconv>
#include <string>
#include <string_view>

#include "nativesource/schema/declared.h"
#include "nativesource/wire/fields.h"
#include "nativesource/wire/protobuf.h"

namespace nativesource::detail {

inline std::string format_of(const arrow::DataType& type) {
  ArrowSchema exported{};
  check(arrow::ExportType(type, &exported));
  const std::unique_ptr<ArrowSchema, void (*)(ArrowSchema*)> owner(&exported, exported.release);
  return exported.format;
}

/// A field of an unsupported type has its name and nothing of its type.
inline wire::Builder encode_arrow_name(const arrow::Field& field) {
  return wire::Builder()
      .bytes(wire::ArrowField::Name, field.name())
      .boolean(wire::ArrowField::Nullable, field.nullable());
}

/// `field` is plain.
inline wire::Builder encode_arrow_field(const arrow::Field& field) {
  auto message = encode_arrow_name(field).bytes(wire::ArrowField::Format, format_of(*field.type()));
  if (field.metadata()) {
    for (const auto& [key, value] : field.metadata()->sorted_pairs()) {
      message.message(wire::ArrowField::Metadata,
                      wire::Builder().bytes(wire::MapEntry::Key, key).bytes(wire::MapEntry::Value, value));
    }
  }
  for (const auto& child : field.type()->fields())
    message.message(wire::ArrowField::Children, encode_arrow_field(*child));
  return message;
}

inline wire::Builder encode_arrow_schema(const arrow::Schema& schema) {
  wire::Builder message;
  for (const auto& field : schema.fields()) {
    const auto plain = with_context("column '" + field->name() + "'", [&] { return plain_field(field); });
    message.message(wire::only_field, plain ? encode_arrow_field(*plain) : encode_arrow_name(*field));
  }
  return message;
}

/// Null if no type has this format and these children. Arrow's importer gets no children, since it would
/// turn their extension keys into types, and only for the extensions that this process has registered.
inline TypePtr parse_format(const std::string& format, const arrow::FieldVector& children) {
  if (format == "+s") return arrow::struct_(children);
  if (children.empty()) {
    ArrowSchema leaf{};
    leaf.format = format.c_str();
    leaf.release = [](ArrowSchema* schema) { schema->release = nullptr; };
    return arrow::ImportType(&leaf).ValueOr(nullptr);
  }
  if (children.size() != 1) return nullptr;
  if (format == "+l") return arrow::list(children[0]);
  if (format == "+m") return arrow::MapType::Make(children[0]).ValueOr(nullptr);
  constexpr std::string_view fixed_size_list = "+w:";
  if (!format.starts_with(fixed_size_list)) return nullptr;
  std::int32_t size = -1;
  const char* end = format.data() + format.size();
  const bool is_number = std::from_chars(format.data() + fixed_size_list.size(), end, size).ptr == end;
  return is_number && size >= 0 ? arrow::fixed_size_list(children[0], size) : nullptr;
}

/// A map's entries do not count as a level.
inline FieldPtr decode_arrow_field(const wire::Message& field, int depth, bool is_entries = false) {
  check_nesting(depth);
  const std::string name(field.bytes(wire::ArrowField::Name));
  const std::string format(field.bytes(wire::ArrowField::Format));
  arrow::FieldVector children;
  for (const auto child : field.repeated_bytes(wire::ArrowField::Children)) {
    const bool holds_entries = format == "+m" && !is_entries;
    children.push_back(
        decode_arrow_field(wire::Message(child), depth + (holds_entries ? 0 : 1), holds_entries));
  }
  const auto type = parse_format(format, children);
  const auto plain = type && children.empty() ? host_type(type, Types::Arrow, 0) : type;
  if (!plain || (plain != type && !plain->Equals(type)))
    fail("the type of '", name, "', with the format '", format, "', is not supported");
  const auto keys = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto bytes : field.repeated_bytes(wire::ArrowField::Metadata)) {
    const wire::Message entry(bytes);
    keys->Append(std::string(entry.bytes(wire::MapEntry::Key)),
                 std::string(entry.bytes(wire::MapEntry::Value)));
  }
  return arrow::field(name, type, field.boolean(wire::ArrowField::Nullable),
                      keys->size() == 0 ? nullptr : keys);
}

inline std::shared_ptr<arrow::Schema> decode_arrow_schema(std::string_view bytes) {
  arrow::FieldVector fields;
  for (const auto field : wire::Message(bytes).repeated_bytes(wire::only_field))
    fields.push_back(decode_arrow_field(wire::Message(field), 0));
  return arrow::schema(std::move(fields));
}

}  // namespace nativesource::detail
