/* File access through the host, for a library that takes up EXTENSION_HOST_FILES. */
#ifndef NATIVESOURCE_FILES_H
#define NATIVESOURCE_FILES_H

#include "spark_datasource.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Memory of the library. The host does not touch it once the call has returned. */
typedef struct NativeSourceBuffer {
  uint8_t* data;
  int64_t length; /* Up to NATIVESOURCE_MAX_BUFFER_BYTES. */
} NativeSourceBuffer;

#define NATIVESOURCE_MAX_BUFFER_BYTES (1 << 30)
#define NATIVESOURCE_MAX_BUFFER_COUNT (1 << 20)

/*
 * Answers a FileRequest of nativesource_files.proto with a FileReply, which goes to `reply` once, on the
 * calling thread, before the function returns. Only Read and Write have buffers. The result is zero unless
 * the host could not reply, as when a pointer is NULL or a length is past its limit.
 *
 * The function's address and the `context` of a handle come in the HostFiles of its OpenRequestCompanion.
 * Any threads may call it, at the same time, from the start of spark_ds_open. The function lives until the
 * process ends. Once spark_ds_close has returned, it answers that context with FAILURE_KIND_CANCELLED.
 */
typedef int (*NativeSourceFileCall)(int64_t context, const uint8_t* request, int64_t length,
                                    const NativeSourceBuffer* buffers, int64_t buffer_count,
                                    SparkDsSink reply, void* sink);

#ifdef __cplusplus
}
#endif

#endif
