// The directory that the option `path` names.
#pragma once

#include <nativesource/options.h>

#include "file.h"

namespace cpp_jsonl {

/// A location without a slash at its end, or a local path. That is absolute, since tasks may run in another
/// working directory.
inline std::string locate(const ns::Options& options) {
  auto path = options.require("path");
  if (path.empty()) ns::fail("the option 'path' is empty");
  if (!ns::is_location(path))
    return fs::absolute(
        ns::with_context("the option 'path'", [&] { return ns::unwrap(ns::local_path(path)); }));
  path.erase(path.find_last_not_of('/') + 1);
  if (path.ends_with(':')) ns::fail("the option 'path' must name a directory below the root of its store");
  return path;
}

}  // namespace cpp_jsonl
