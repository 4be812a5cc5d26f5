// Keeping exceptions from crossing the boundary.
#pragma once

#include <cerrno>
#include <string>

#include "nativesource/error.h"

namespace nativesource::detail {

/// Runs `action`. If it throws, stores the text in `error` and returns an errno value.
template <class Action>
int guard(std::string& error, Action action) noexcept {
  try {
    action();
    return 0;
  } catch (...) {
    try {
      error = escape_nul(current_error());
      return EIO;
    } catch (...) {
      // Short enough to need no allocation.
      error = "out of memory";
      return ENOMEM;
    }
  }
}

}  // namespace nativesource::detail
