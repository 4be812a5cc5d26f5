// Writing to the host's log.
#pragma once

#include <atomic>
#include <cstdint>

#include "nativesource/error.h"
#include "nativesource/redaction.h"
#include "spark_datasource.h"

namespace nativesource {

enum class Level : std::int32_t {
  Error = SPARK_DS_LOG_ERROR,
  Warn = SPARK_DS_LOG_WARN,
  Info = SPARK_DS_LOG_INFO,
  Debug = SPARK_DS_LOG_DEBUG,
  Trace = SPARK_DS_LOG_TRACE,
};

namespace detail {
inline std::atomic<void (*)(std::int32_t, const char*)> host_log = nullptr;
}

/// Logs the parts as one line, from any thread. Without a host it does nothing.
template <class... Parts>
void log(Level level, const Parts&... parts) {
  if (auto* const write = detail::host_log.load()) {
    const auto line = detail::Redaction::apply(detail::concatenate(parts...));
    write(static_cast<std::int32_t>(level), detail::escape_nul(line).c_str());
  }
}

}  // namespace nativesource
