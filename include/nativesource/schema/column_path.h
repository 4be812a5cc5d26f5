// Finding a column, or a field of its structs, by name.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "nativesource/schema/declared.h"

namespace nativesource {

/// One exact name for each level of structs. The fields of a null struct are null.
using ColumnPath = std::vector<std::string>;

namespace detail {

inline int find_field(const arrow::FieldVector& fields, const std::string& name) {
  int found = -1;
  for (int i = 0; i < std::ssize(fields); ++i) {
    if (fields[i]->name() != name) continue;
    if (found >= 0) fail("the column '", name, "' is ambiguous");
    found = i;
  }
  if (found < 0) fail("there is no column '", name, "'");
  return found;
}

/// Where a path leads. Both fields are plain.
struct FoundColumn {
  int position;
  FieldPtr top;
  /// The position within each struct, from `top` down to `field`.
  std::vector<int> steps;
  FieldPtr field;
};

inline FoundColumn find_column(const ColumnPath& path, const arrow::Schema& schema) {
  if (path.empty()) fail("a column has no name");
  const int position = find_field(schema.fields(), path[0]);
  const auto top = plain_field(schema.field(position));
  if (!top) fail("the type of the column '", path[0], "' is not supported");
  auto field = top;
  std::vector<int> steps;
  for (const auto& name : std::span(path).subspan(1)) {
    if (field->type()->id() != arrow::Type::STRUCT) fail("the column '", field->name(), "' is not a struct");
    steps.push_back(find_field(field->type()->fields(), name));
    field = field->type()->field(steps.back());
  }
  return {position, top, steps, field};
}

}  // namespace detail
}  // namespace nativesource
