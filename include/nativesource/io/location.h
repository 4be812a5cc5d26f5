// Telling local paths from the locations that only a host can open.
#pragma once

#include <arrow/util/uri.h>

#include <string>
#include <string_view>

#include "nativesource/error.h"
#include "nativesource/text.h"

namespace nativesource {

namespace detail {

inline bool is_file_uri(std::string_view path) { return equal_without_case(path.substr(0, 5), "file:"); }

/// One letter is a drive.
inline bool is_scheme(std::string_view name) {
  const auto lower = lower_case(name);
  return lower.size() > 1 && lower[0] >= 'a' && lower[0] <= 'z' &&
         lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.") == std::string::npos;
}

}  // namespace detail

/// Whether a path starts with a scheme other than `file`, as `s3a://bucket/a` and `jar:file:/a.zip!/b` do.
/// The names in a location are not escaped.
inline bool is_location(std::string_view path) {
  if (detail::is_file_uri(path)) return false;
  do {
    const auto colon = path.find(':');
    if (colon == std::string_view::npos || !detail::is_scheme(path.substr(0, colon))) return false;
    path.remove_prefix(colon + 1);
  } while (!path.starts_with('/'));
  return true;
}

/// The path that a `file:` URI names. Any other path stays as it is.
inline arrow::Result<std::string> local_path(std::string_view path) {
  const bool is_uri = detail::is_file_uri(path);
  if (path.find('\0') != std::string_view::npos || (is_uri && path.find("%00") != std::string_view::npos))
    return arrow::Status::Invalid("the path holds a NUL");
  if (!is_uri) return std::string(path);
  path.remove_prefix(std::string_view("file:").size());
  if (path.starts_with("//localhost/")) path.remove_prefix(std::string_view("//localhost").size());
  if (path.starts_with("///")) path.remove_prefix(2);
  if (!path.starts_with('/') || path.starts_with("//"))
    return arrow::Status::Invalid(
        "a file: URI must name an absolute path on this machine, as in file:///data");
  return arrow::util::UriUnescape(path);
}

}  // namespace nativesource
