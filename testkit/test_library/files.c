#include "files.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

enum { HOST_FILES = 1005, FUNCTION = 1, CONTEXT = 2, FAILURE = 1, FAILURE_MESSAGE = 2 };
enum { MOST_BUFFERS = 16 };

/* The buffer of a read that has returned, with a copy of what it held then. */
typedef struct Returned {
  NativeSourceBuffer buffer;
  Buffer copy;
  struct Returned* next;
} Returned;

static pthread_mutex_t returned_lock = PTHREAD_MUTEX_INITIALIZER;
static Returned* returned;
static _Atomic int64_t retired_context;

void take_host_files(Handle* handle, Span open_request) {
  Span files = find_field(open_request, HOST_FILES).bytes;
  if (!files.data) return;
  memcpy(&handle->file_call, find_field(files, FUNCTION).bytes.data, sizeof handle->file_call);
  handle->file_context = (int64_t)find_field(files, CONTEXT).value;
}

void retire_host_files(const Handle* handle) { retired_context = handle->file_context; }

void keep_reply(void* reply, const uint8_t* data, int64_t length) {
  append(reply, (Span){(const char*)data, (size_t)length});
}

static Span span_of_memory(NativeSourceBuffer buffer) {
  return (Span){(const char*)buffer.data, (size_t)buffer.length};
}

/* Sends a request, frees it, and records the reply. A failure becomes the call's if `must`. */
static void ask(Handle* handle, int64_t context, Buffer request, const NativeSourceBuffer* buffers,
                int64_t count, Call* must) {
  Buffer reply = {0};
  if (handle->file_call(context, (const uint8_t*)request.data, (int64_t)request.size, buffers, count,
                        keep_reply, &reply)) {
    abort();
  }
  record(handle->ledger, "file_reply", span_of_buffer(&reply));
  Field failure = find_field(span_of_buffer(&reply), FAILURE);
  if (failure.number && must) {
    must->status = 5;
    append(&must->error, span_of("the library says: "));
    append(&must->error, find_field(failure.bytes, FAILURE_MESSAGE).bytes);
  }
  free(reply.data);
  free(request.data);
}

static int64_t take_count(Span* script) {
  int64_t count = take_number(script);
  if (count > MOST_BUFFERS) reject_word(span_of("too many buffers"));
  return count;
}

static void read_buffers(Handle* handle, Span* script, Call* must) {
  Buffer request = take_bytes(script);
  NativeSourceBuffer buffers[MOST_BUFFERS];
  int64_t count = take_count(script);
  for (int64_t i = 0; i < count; i++) {
    buffers[i].length = take_number(script);
    buffers[i].data = memset(malloc((size_t)buffers[i].length + 1), '.', (size_t)buffers[i].length);
  }
  ask(handle, handle->file_context, request, buffers, count, must);
  for (int64_t i = 0; i < count; i++) {
    Returned* kept = calloc(1, sizeof *kept);
    kept->buffer = buffers[i];
    append(&kept->copy, span_of_memory(buffers[i]));
    record(handle->ledger, "file_data", span_of_buffer(&kept->copy));
    pthread_mutex_lock(&returned_lock);
    kept->next = returned;
    returned = kept;
    pthread_mutex_unlock(&returned_lock);
  }
}

static void free_returned_buffers(Handle* handle) {
  pthread_mutex_lock(&returned_lock);
  while (returned) {
    Returned* kept = returned;
    returned = kept->next;
    bool touched = kept->copy.size && memcmp(kept->buffer.data, kept->copy.data, kept->copy.size);
    record(handle->ledger, "file_buffer", span_of(touched ? "touched" : "untouched"));
    free(kept->buffer.data);
    free(kept->copy.data);
    free(kept);
  }
  pthread_mutex_unlock(&returned_lock);
}

static void write_buffers(Handle* handle, Span* script, Call* must) {
  Buffer request = take_bytes(script);
  NativeSourceBuffer buffers[MOST_BUFFERS];
  int64_t count = take_count(script);
  for (int64_t i = 0; i < count; i++) {
    Buffer bytes = take_bytes(script);
    buffers[i] = (NativeSourceBuffer){(uint8_t*)bytes.data, (int64_t)bytes.size};
  }
  ask(handle, handle->file_context, request, buffers, count, must);
  for (int64_t i = 0; i < count; i++) free(buffers[i].data);
}

static void misuse(Handle* handle, Span how) {
  uint8_t byte = 0;
  NativeSourceBuffer buffer = {span_is(how, "null_data") ? NULL : &byte, 1};
  if (span_is(how, "negative_buffer")) buffer.length = -1;
  if (span_is(how, "huge_buffer")) buffer.length = (int64_t)NATIVESOURCE_MAX_BUFFER_BYTES + 1;
  int64_t count = span_is(how, "negative_count") ? -1 : 1;
  if (span_is(how, "huge_count")) count = NATIVESOURCE_MAX_BUFFER_COUNT + 1;
  int64_t length = span_is(how, "negative_request") ? -1 : 1;
  if (span_is(how, "huge_request")) length = INT64_MAX;
  Buffer reply = {0};
  int status = handle->file_call(handle->file_context, span_is(how, "null_request") ? NULL : &byte,
                                 length, span_is(how, "null_buffers") ? NULL : &buffer, count,
                                 span_is(how, "null_reply") ? NULL : keep_reply, &reply);
  record(handle->ledger, "file_status", span_of(status && !reply.data ? "refused" : "answered"));
  free(reply.data);
}

bool run_file_command(Handle* handle, Span word, Span* script, Call* call) {
  Call* must = NULL;
  if (span_is(word, "must")) {
    must = call;
    word = take_word(script);
  }
  if (span_is(word, "file")) {
    ask(handle, handle->file_context, take_bytes(script), NULL, 0, must);
  } else if (span_is(word, "file_after_close")) {
    ask(handle, retired_context, take_bytes(script), NULL, 0, must);
  } else if (span_is(word, "file_read")) {
    read_buffers(handle, script, must);
  } else if (span_is(word, "file_write")) {
    write_buffers(handle, script, must);
  } else if (span_is(word, "file_misuse")) {
    misuse(handle, take_word(script));
  } else if (span_is(word, "free_file_buffers")) {
    free_returned_buffers(handle);
  } else {
    return false;
  }
  return true;
}
