/* Compiles, as C and as C++, only while the header has the layout of version 1 on a 64-bit platform. */
#include <assert.h>
#include <stddef.h>

#include "spark_datasource.h"

#if !defined(SPARK_DATASOURCE_H) || !defined(ARROW_C_DATA_INTERFACE) || \
    !defined(ARROW_C_STREAM_INTERFACE) || !defined(SPARK_DS_EXPORT)
#error "a guard or a macro is missing"
#endif

#define PIN(condition) static_assert(condition, #condition)
#ifdef __cplusplus
#include <type_traits>
#define HAS_TYPE(thing, ...) (std::is_same<decltype(thing), __VA_ARGS__>::value)
#else
#define HAS_TYPE(thing, ...) _Generic(thing, __VA_ARGS__: 1, default: 0)
#endif
#define FIELD(owner, name, offset, ...)       \
  PIN(offsetof(struct owner, name) == offset); \
  PIN(HAS_TYPE(((struct owner*)0)->name, __VA_ARGS__))

PIN(SPARK_DS_ABI_VERSION == 1);
PIN(SPARK_DS_LOG_ERROR == 1);
PIN(SPARK_DS_LOG_WARN == 2);
PIN(SPARK_DS_LOG_INFO == 3);
PIN(SPARK_DS_LOG_DEBUG == 4);
PIN(SPARK_DS_LOG_TRACE == 5);
PIN(ARROW_FLAG_DICTIONARY_ORDERED == 1);
PIN(ARROW_FLAG_NULLABLE == 2);
PIN(ARROW_FLAG_MAP_KEYS_SORTED == 4);

PIN(sizeof(SparkDsHost) == 24);
FIELD(SparkDsHost, size, 0, int64_t);
FIELD(SparkDsHost, log, 8, void (*)(int32_t, const char*));
FIELD(SparkDsHost, is_interrupted, 16, bool (*)(int64_t));

PIN(sizeof(struct ArrowSchema) == 72);
FIELD(ArrowSchema, format, 0, const char*);
FIELD(ArrowSchema, name, 8, const char*);
FIELD(ArrowSchema, metadata, 16, const char*);
FIELD(ArrowSchema, flags, 24, int64_t);
FIELD(ArrowSchema, n_children, 32, int64_t);
FIELD(ArrowSchema, children, 40, struct ArrowSchema**);
FIELD(ArrowSchema, dictionary, 48, struct ArrowSchema*);
FIELD(ArrowSchema, release, 56, void (*)(struct ArrowSchema*));
FIELD(ArrowSchema, private_data, 64, void*);

PIN(sizeof(struct ArrowArray) == 80);
FIELD(ArrowArray, length, 0, int64_t);
FIELD(ArrowArray, null_count, 8, int64_t);
FIELD(ArrowArray, offset, 16, int64_t);
FIELD(ArrowArray, n_buffers, 24, int64_t);
FIELD(ArrowArray, n_children, 32, int64_t);
FIELD(ArrowArray, buffers, 40, const void**);
FIELD(ArrowArray, children, 48, struct ArrowArray**);
FIELD(ArrowArray, dictionary, 56, struct ArrowArray*);
FIELD(ArrowArray, release, 64, void (*)(struct ArrowArray*));
FIELD(ArrowArray, private_data, 72, void*);

PIN(sizeof(struct ArrowArrayStream) == 40);
FIELD(ArrowArrayStream, get_schema, 0, int (*)(struct ArrowArrayStream*, struct ArrowSchema*));
FIELD(ArrowArrayStream, get_next, 8, int (*)(struct ArrowArrayStream*, struct ArrowArray*));
FIELD(ArrowArrayStream, get_last_error, 16, const char* (*)(struct ArrowArrayStream*));
FIELD(ArrowArrayStream, release, 24, void (*)(struct ArrowArrayStream*));
FIELD(ArrowArrayStream, private_data, 32, void*);

PIN(HAS_TYPE((SparkDsSink)0, void (*)(void*, const uint8_t*, int64_t)));

PIN(HAS_TYPE(&spark_ds_abi_version, int32_t (*)(void)));
PIN(HAS_TYPE(&spark_ds_last_error, const char* (*)(void)));
PIN(HAS_TYPE(&spark_ds_open,
             int (*)(const SparkDsHost*, const uint8_t*, int64_t, SparkDsSink, void*, void**)));
PIN(HAS_TYPE(&spark_ds_call, int (*)(void*, const uint8_t*, int64_t, SparkDsSink, void*)));
PIN(HAS_TYPE(&spark_ds_stream, int (*)(void*, const uint8_t*, int64_t, struct ArrowArrayStream*,
                                       struct ArrowArrayStream*)));
PIN(HAS_TYPE(&spark_ds_close, void (*)(void*)));

#ifdef __cplusplus
/* An error unless the header gave it C linkage too. */
extern "C" void spark_ds_close(void* handle);
#endif
