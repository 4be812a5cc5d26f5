// Defining the six functions of a library.
#pragma once

#include "nativesource/abi/functions.h"
#include "spark_datasource.h"

/// Exports one or several sources. Use it once in a library, outside any namespace.
#define NATIVESOURCE_EXPORT(...)                                                                           \
  extern "C" {                                                                                             \
  int32_t spark_ds_abi_version() { return SPARK_DS_ABI_VERSION; }                                          \
  const char* spark_ds_last_error() { return ::nativesource::detail::last_error().c_str(); }               \
  int spark_ds_open(const SparkDsHost* host, const uint8_t* request, int64_t length, SparkDsSink reply,    \
                    void* sink, void** handle) {                                                           \
    return ::nativesource::detail::open(::nativesource::detail::registrations<__VA_ARGS__>, host, request, \
                                        length, reply, sink, handle);                                      \
  }                                                                                                        \
  int spark_ds_call(void* handle, const uint8_t* request, int64_t length, SparkDsSink reply, void* sink) { \
    return ::nativesource::detail::call(handle, request, length, reply, sink);                             \
  }                                                                                                        \
  int spark_ds_stream(void* handle, const uint8_t* request, int64_t length, ArrowArrayStream* in,          \
                      ArrowArrayStream* out) {                                                             \
    return ::nativesource::detail::stream(handle, request, length, in, out);                               \
  }                                                                                                        \
  void spark_ds_close(void* handle) { ::nativesource::detail::close(handle); }                             \
  }                                                                                                        \
  static_assert(                                                                                           \
      ::nativesource::detail::have_distinct_names(::nativesource::detail::registrations<__VA_ARGS__>),     \
      "Two sources of a library have the same name.")
