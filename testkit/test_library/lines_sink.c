/* The writes of the lines source. A task's commit message is its lines, so nothing is staged. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "lines.h"
#include "script.h"

enum { WRITER = 13, FILE_PATH = 1001 };
enum { COMMIT = 11, ABORT, COMMIT_DATA_WRITER, ABORT_DATA_WRITER };

static Buffer copy_of(Span text) {
  Buffer copy = {0};
  append(&copy, text);
  return copy;
}

Buffer stored_file(const Handle* handle, const char* name) {
  Buffer path = copy_of(handle_option(handle, "path"));
  struct stat status;
  if (strstr(path.data, "://")) return path;
  if (stat(path.data, &status) || !S_ISREG(status.st_mode)) append_format(&path, "/%s", name);
  return path;
}

Buffer read_file(const char* path) {
  Buffer bytes = copy_of(span_of(""));
  FILE* file = fopen(path, "rb");
  char block[4096];
  for (size_t size; file && (size = fread(block, 1, sizeof block, file));) {
    append(&bytes, (Span){block, size});
  }
  if (file) fclose(file);
  return bytes;
}

/* Takes over the path. */
static void write_file(Buffer path, const char* mode, Span bytes) {
  FILE* file = fopen(path.data, mode);
  if (!file) reject_word(span_of_buffer(&path));
  if (bytes.size) fwrite(bytes.data, 1, bytes.size, file);
  fclose(file);
  free(path.data);
}

static void store(const Handle* handle, const char* name, const char* mode, Span bytes) {
  Buffer directory = copy_of(handle_option(handle, "path"));
  mkdir(directory.data, 0700);
  free(directory.data);
  write_file(stored_file(handle, name), mode, bytes);
}

void open_sink(Handle* handle, Span request, Field object) {
  Span file = find_field(request, FILE_PATH).bytes;
  if (file.data) {
    append_option(&handle->source, "file", file);
    Buffer path = copy_of(file);
    if (strstr(path.data, "://")) {
      free(path.data);
    } else {
      write_file(path, has_fault(handle, "appends_to_file") ? "ab" : "wb", (Span){0});
    }
  } else if (object.number == WRITER) {
    append_option(&handle->source, "query", find_field(object.bytes, 4).bytes);
    if (find_field(object.bytes, 3).value) {
      append_option(&handle->source, "truncate", span_of("true"));
      if (has_fault(handle, "early_truncate")) store(handle, "rows", "wb", (Span){0});
    }
  }
}

/* The host writes no nulls to a schema of these types. */
static Buffer received_lines(const Handle* handle) {
  Buffer lines = copy_of(span_of(""));
  const struct ArrowArray* batch;
  for (size_t index = 0; (batch = kept_batch(handle->input, index)); index++) {
    const int32_t* offsets = batch->children[2]->buffers[1];
    for (int64_t row = 0; row < batch->length; row++) {
      append_format(&lines, "%lld %.17g %.*s\n",
                    (long long)((const int64_t*)batch->children[0]->buffers[1])[row],
                    ((const double*)batch->children[1]->buffers[1])[row],
                    offsets[row + 1] - offsets[row],
                    (const char*)batch->children[2]->buffers[2] + offsets[row]);
    }
  }
  return lines;
}

/* Notes an epoch, and returns whether it was committed before. */
static bool is_replay(const Handle* handle, int64_t epoch) {
  static Buffer in_memory;
  if (epoch < 0 || has_fault(handle, "repeats_epoch")) return false;
  Buffer line = copy_of(handle_option(handle, has_fault(handle, "ignores_query") ? "fault" : "query"));
  append_format(&line, " %lld\n", (long long)epoch);
  Buffer path = stored_file(handle, "_epochs");
  Buffer stored = read_file(path.data);
  append(&in_memory, span_of(""));
  bool replay = strstr(has_fault(handle, "epochs_in_memory") ? in_memory.data : stored.data, line.data);
  append(&in_memory, span_of_buffer(&line));
  if (!replay) store(handle, "_epochs", "ab", span_of_buffer(&line));
  free(line.data);
  free(path.data);
  free(stored.data);
  return replay;
}

static void publish(const Handle* handle, Span request) {
  if (is_replay(handle, (int64_t)find_field(request, 1).value)) return;
  bool truncate = handle_option(handle, "truncate").data && !has_fault(handle, "ignores_truncate");
  if (truncate || has_fault(handle, "always_truncates")) store(handle, "rows", "wb", (Span){0});
  for (Field task; next_field(&request, &task);) {
    if (task.number == 2) store(handle, "rows", "ab", find_field(task.bytes, 2).bytes);
  }
}

static Buffer commit_task(const Handle* handle, Span file) {
  Buffer lines = received_lines(handle);
  if (file.data) {
    write_file(copy_of(file), "ab", span_of_buffer(&lines));
  } else if (has_fault(handle, "task_publishes")) {
    store(handle, "rows", "ab", span_of_buffer(&lines));
    lines.size = 0;
  }
  enclose(&lines, 1);
  return lines;
}

static bool writes_location(const Handle* handle) {
  Span file = handle_option(handle, "file");
  return file.data && span_contains(file, "://");
}

void end_upload(Handle* handle, int call) {
  if ((call != COMMIT_DATA_WRITER && call != ABORT_DATA_WRITER) || !writes_location(handle)) return;
  Buffer location = copy_of(handle_option(handle, "file"));
  Buffer lines = received_lines(handle);
  if (is_for_host(handle, location.data)) {
    upload_lines(handle, location.data, span_of_buffer(&lines), call == COMMIT_DATA_WRITER);
  }
  free(location.data);
  free(lines.data);
}

Buffer answer_sink(Handle* handle, Field call) {
  if (writes_location(handle)) return (Buffer){0};
  Span file = handle_option(handle, "file");
  if (call.number == COMMIT_DATA_WRITER) return commit_task(handle, file);
  if (call.number == COMMIT || (call.number == ABORT && has_fault(handle, "abort_commits"))) {
    publish(handle, call.bytes);
  } else if (call.number == ABORT_DATA_WRITER && file.data && !has_fault(handle, "keeps_file")) {
    Buffer path = copy_of(file);
    remove(path.data);
    free(path.data);
  }
  return (Buffer){0};
}
