/*
 * The binary contract between a native data source and its host, version 1.
 *
 * A library defines the six functions at the end of this file. Requests and replies are the
 * messages of spark_datasource.proto, and rows travel as Arrow C streams. Nothing here ever changes:
 * a library that was built against this file loads in every later host.
 *
 * Strings are NUL-terminated UTF-8. A function that returns int returns zero for success.
 */
#ifndef SPARK_DATASOURCE_H
#define SPARK_DATASOURCE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The structs of the Arrow C data and stream interfaces, under the guards that all projects share. */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema** children;
  struct ArrowSchema* dictionary;
  void (*release)(struct ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  struct ArrowArray** children;
  struct ArrowArray* dictionary;
  void (*release)(struct ArrowArray*);
  void* private_data;
};

#endif /* ARROW_C_DATA_INTERFACE */

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream*, struct ArrowSchema* out);
  int (*get_next)(struct ArrowArrayStream*, struct ArrowArray* out);
  const char* (*get_last_error)(struct ArrowArrayStream*);
  void (*release)(struct ArrowArrayStream*);
  void* private_data;
};

#endif /* ARROW_C_STREAM_INTERFACE */

#define SPARK_DS_ABI_VERSION 1

/* It stands on the declarations below, so a library's definitions need no attribute. */
#ifdef _WIN32
#define SPARK_DS_EXPORT __declspec(dllexport)
#else
#define SPARK_DS_EXPORT __attribute__((visibility("default")))
#endif

/* Levels for SparkDsHost.log. The host logs any other level as INFO. */
#define SPARK_DS_LOG_ERROR 1
#define SPARK_DS_LOG_WARN 2
#define SPARK_DS_LOG_INFO 3
#define SPARK_DS_LOG_DEBUG 4
#define SPARK_DS_LOG_TRACE 5

/* What the host offers. It lives until the process ends, and any thread may call it. */
typedef struct SparkDsHost {
  /* The size of this struct in the host. A later host may append fields. */
  int64_t size;
  /* Writes a line to the host's log. */
  void (*log)(int32_t level, const char* message);
  /* Whether the task was cancelled or has ended. Poll it during long work. */
  bool (*is_interrupted)(int64_t task_attempt_id);
} SparkDsHost;

/*
 * Takes a serialized reply, and copies it. Call it at most once, on the calling thread, before the
 * function that received it returns. Not calling it is the same as replying with zero bytes.
 */
typedef void (*SparkDsSink)(void* sink, const uint8_t* data, int64_t length);

/* Returns SPARK_DS_ABI_VERSION. The host calls it before anything else. */
SPARK_DS_EXPORT int32_t spark_ds_abi_version(void);

/*
 * Returns the reason for the last failure on the calling OS thread. The text must last until that
 * thread's next call. A library may leave this function out: the host then reports the status code.
 */
SPARK_DS_EXPORT const char* spark_ds_last_error(void);

/*
 * Creates the object that an OpenRequest describes, stores a non-NULL handle for it, and replies with
 * an OpenReply. Here and below, `request` is never NULL and is valid only during the call.
 */
SPARK_DS_EXPORT int spark_ds_open(const SparkDsHost* host, const uint8_t* request, int64_t length,
                                  SparkDsSink reply, void* sink, void** handle);

/*
 * Answers a CallRequest with a CallReply. Calls on one handle never overlap, and that includes the
 * callbacks of its stream. Calls on different handles may.
 */
SPARK_DS_EXPORT int spark_ds_call(void* handle, const uint8_t* request, int64_t length,
                                  SparkDsSink reply, void* sink);

/*
 * Moves rows, as a StreamRequest asks. Each array is a struct whose children are the columns.
 *
 * Read fills `out`, and `in` is NULL. The host releases that stream before it closes the handle.
 * Write pulls `in` on the calling thread, and `out` is NULL. The library may take over the stream or
 * its arrays and keep them; the host releases what the library leaves.
 */
SPARK_DS_EXPORT int spark_ds_stream(void* handle, const uint8_t* request, int64_t length,
                                    struct ArrowArrayStream* in, struct ArrowArrayStream* out);

/* Frees a handle. Each is closed once, in any order, from any thread. */
SPARK_DS_EXPORT void spark_ds_close(void* handle);

#ifdef __cplusplus
}
#endif

#endif /* SPARK_DATASOURCE_H */
