/* The files of the lines source that are at a location. */
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "lines.h"
#include "script.h"

/* Field numbers of FileRequest and FileReply. */
enum { OPEN = 3, READ, CREATE, WRITE, FINISH, CLOSE };
enum { FAILURE = 1, ENTRIES, FILE_NUMBER };

bool is_for_host(const Handle* handle, const char* path) {
  return strstr(path, "://") && !has_fault(handle, "opens_locations");
}

/* Makes this step of the handle fail with the text of a Failure. */
static void fail(Handle* handle, const char* step, Span failure) {
  Buffer script = {0};
  append(&script, span_of("fail 5 "));
  Span text = find_field(failure, 2).bytes;
  append_hex(&script, has_fault(handle, "drops_host_text") ? span_of("no luck") : text);
  append_option(&handle->source, step, span_of_buffer(&script));
  free(script.data);
}

/* One call's use of one file. After a failure it asks for nothing but a close. */
typedef struct {
  Handle* handle;
  uint64_t number;
  uint64_t size;
  Buffer failure;
} Transfer;

/* Takes over the fields, and adds the file's number to them. */
static void ask(Transfer* file, int kind, Buffer fields, Span bytes) {
  Buffer reply = {0};
  if (file->number) append_varint_field(&fields, 1, file->number);
  enclose(&fields, kind);
  NativeSourceBuffer buffer = {(uint8_t*)bytes.data, (int64_t)bytes.size};
  if ((kind == CLOSE ? file->number != 0 : !file->failure.data) &&
      file->handle->file_call(file->handle->file_context, (const uint8_t*)fields.data, (int64_t)fields.size,
                              &buffer, bytes.data != NULL, keep_reply, &reply)) {
    abort();
  }
  Span answer = span_of_buffer(&reply);
  Field failure = find_field(answer, FAILURE);
  if (failure.number) append(&file->failure, failure.bytes);
  if (kind == OPEN || kind == CREATE) file->number = find_field(answer, FILE_NUMBER).value;
  if (kind == OPEN) file->size = find_field(find_field(answer, ENTRIES).bytes, 3).value;
  free(reply.data);
  free(fields.data);
}

static Buffer naming(const char* location) {
  Buffer fields = {0};
  append_bytes_field(&fields, 1, span_of(location));
  return fields;
}

Buffer read_lines(Handle* handle, const char* path) {
  if (!is_for_host(handle, path)) return read_file(path);
  if (has_fault(handle, "strips_scheme")) return read_file(strchr(strstr(path, "://") + 3, '/'));
  Transfer file = {.handle = handle};
  Buffer entry = naming(path);
  enclose(&entry, 1);
  ask(&file, OPEN, entry, (Span){0});
  char* data = calloc(file.size + 1, 1);
  Buffer offset = {0};
  append_varint_field(&offset, 2, 0);
  bool is_open = !file.failure.data;
  ask(&file, READ, offset, (Span){data, file.size - has_fault(handle, "misses_last_byte")});
  bool failed = file.failure.data;
  if (!has_fault(handle, "leaves_open") && !(failed && has_fault(handle, "leaks_on_failure"))) {
    ask(&file, CLOSE, (Buffer){0}, (Span){0});
  }
  if (failed && !has_fault(handle, is_open ? "ignores_failed_read" : "skips_unopened_file")) {
    const char* steps[] = {"on.open_source", "on.open_reader", "on.open_stream_reader",
                           "on.open_partition"};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
      fail(handle, steps[i], span_of_buffer(&file.failure));
    }
  }
  Buffer bytes = {0};
  append(&bytes, span_of(data));
  if (has_fault(handle, "names_location") && bytes.size) {
    bytes.data[bytes.size - 2] = strstr(path, "://")[3];
  }
  free(data);
  free(file.failure.data);
  return bytes;
}

void upload_lines(Handle* handle, const char* location, Span lines, bool commits) {
  Transfer file = {.handle = handle};
  ask(&file, CREATE, naming(location), (Span){0});
  ask(&file, WRITE, (Buffer){0}, lines);
  bool finishes = !file.failure.data && (commits || has_fault(handle, "finishes_on_abort"));
  if (finishes || !has_fault(handle, "leaves_open")) {
    ask(&file, finishes ? FINISH : CLOSE, (Buffer){0}, (Span){0});
  }
  if (commits && file.failure.data && !has_fault(handle, "ignores_failed_upload")) {
    fail(handle, "on.commit_data_writer", span_of_buffer(&file.failure));
  }
  free(file.failure.data);
}
