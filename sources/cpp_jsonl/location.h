// The directory that the option `path` names.
#pragma once

#include <arrow/util/uri.h>
#include <nativesource/options.h>

#include "file.h"

namespace cpp_jsonl {

/// `uri` is what follows `file:`.
inline std::string path_of_uri(std::string_view uri) {
  if (uri.starts_with("//localhost/")) uri.remove_prefix(std::string_view("//localhost").size());
  if (uri.starts_with("///")) uri.remove_prefix(2);
  if (!uri.starts_with('/') || uri.starts_with("//"))
    ns::fail("the option 'path' must name an absolute path on this machine, as in file:///data/out");
  if (uri.find("%00") != std::string_view::npos) ns::fail("the option 'path' holds a NUL");
  return arrow::util::UriUnescape(uri);
}

/// Absolute, since tasks may run in another working directory.
inline fs::path locate(const ns::Options& options) {
  auto path = options.require("path");
  if (path.empty()) ns::fail("the option 'path' is empty");
  if (path.find('\0') != std::string::npos) ns::fail("the option 'path' holds a NUL");
  constexpr std::string_view scheme = "file:";
  if (path.starts_with(scheme) || path.starts_with("FILE:"))
    return path_of_uri(std::string_view(path).substr(scheme.size()));
  const auto colon = path.find("://");
  if (colon != std::string::npos && colon < path.find('/'))
    ns::fail("the option 'path' must be a local path or a file: URI");
  return fs::absolute(path);
}

}  // namespace cpp_jsonl
