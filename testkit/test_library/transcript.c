#include "transcript.h"

#include <stdlib.h>
#include <string.h>

#include "script.h"

/* Metadata is a count of entries, then each key and value after its length. */
static Span span_of_metadata(const char* metadata) {
  int32_t entries, length;
  memcpy(&entries, metadata, sizeof entries);
  size_t size = sizeof entries;
  for (int32_t i = 0; i < 2 * entries; i++) {
    memcpy(&length, metadata + size, sizeof length);
    size += sizeof length + (size_t)length;
  }
  return (Span){metadata, size};
}

static void append_schema(Buffer* script, const struct ArrowSchema* schema) {
  append_hex(script, span_of(schema->format));
  append(script, span_of(" "));
  append_hex(script, span_of(schema->name ? schema->name : ""));
  append_format(script, " %lld", (long long)schema->flags);
  if (schema->metadata) {
    append(script, span_of(" metadata "));
    append_hex(script, span_of_metadata(schema->metadata));
  }
  for (int64_t i = 0; i < schema->n_children; i++) {
    append(script, span_of(" child "));
    append_schema(script, schema->children[i]);
  }
  append(script, span_of(" end"));
}

void record_schema(Ledger* ledger, const char* event, const struct ArrowSchema* schema) {
  Buffer script = {0};
  append_schema(&script, schema);
  record(ledger, event, span_of_buffer(&script));
  free(script.data);
}

/* Knows only the plain types of the contract, since a host may send no others. */
static int64_t buffer_size(const char* format, const struct ArrowArray* array, int64_t index) {
  static const struct {
    const char* prefix;
    int width, extra;
  } layouts[] = {{"c", 1, 0},   {"s", 2, 0},   {"i", 4, 0},    {"l", 8, 0},   {"f", 4, 0},
                 {"g", 8, 0},   {"d:", 16, 0}, {"tdD", 4, 0},  {"ts", 8, 0},  {"tD", 8, 0},
                 {"tiM", 4, 0}, {"tin", 16, 0}, {"u", 4, 1},   {"z", 4, 1},   {"+l", 4, 1},
                 {"+m", 4, 1},  {"e", 2, 0},   {"tts", 4, 0},  {"ttm", 4, 0}, {"tt", 8, 0}};
  int64_t length = array->offset + array->length;
  if (index == 0 || format[0] == 'b') return (length + 7) / 8;
  if (index == 2) return ((const int32_t*)array->buffers[1])[length];
  if (format[0] == 'w') return length * atoi(format + 2);
  if (format[0] == 'd' && strstr(format, ",256")) return length * 32;
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
    if (!strncmp(format, layouts[i].prefix, strlen(layouts[i].prefix))) {
      return (length + layouts[i].extra) * layouts[i].width;
    }
  }
  reject_word(span_of(format));
}

static void append_array(Buffer* script, Ledger* ledger, const struct ArrowSchema* schema,
                         const struct ArrowArray* array) {
  append_format(script, "%lld %lld %lld", (long long)array->length, (long long)array->null_count,
                (long long)array->offset);
  for (int64_t i = 0; i < array->n_buffers; i++) {
    const char* data = array->buffers[i];
    if (data ? (uintptr_t)data % 16 != 0 : i > 0 || array->null_count) {
      count(ledger, BAD_ARGUMENTS, 1);
    }
    append(script, span_of(data ? " buffer 0 " : " buffer 0 -"));
    if (data) append_hex(script, (Span){data, (size_t)buffer_size(schema->format, array, i)});
  }
  for (int64_t i = 0; i < array->n_children; i++) {
    append(script, span_of(" child "));
    append_array(script, ledger, schema->children[i], array->children[i]);
  }
  append(script, span_of(" end"));
}

void record_array(Ledger* ledger, const char* event, const struct ArrowSchema* schema,
                  const struct ArrowArray* array) {
  Buffer script = {0};
  append_array(&script, ledger, schema, array);
  record(ledger, event, span_of_buffer(&script));
  free(script.data);
}
