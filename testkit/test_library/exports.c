/* The six functions of the contract, and the answers that they give when no script says otherwise. */
#include <stdlib.h>

#include "files.h"
#include "handle.h"
#include "lines.h"
#include "script.h"

#ifndef ABI_VERSION
#define ABI_VERSION SPARK_DS_ABI_VERSION
#endif

#ifdef ONLY_INIT
/* The entry point of another interface, which returns a table of functions. */
SPARK_DS_EXPORT const void* spark_ds_init(void) { return NULL; }
#else

/* Field numbers of OpenRequest and CallRequest. */
enum { DATA_SOURCE = 10, BATCH_READER, STREAM_READER, WRITER, PARTITION_READER, DATA_WRITER };
enum { PRUNE_COLUMNS = 4, PLAN_PARTITIONS, SERIALIZE, INITIAL_OFFSET, LATEST_OFFSET };
enum { PLAN_STREAM_PARTITIONS = 9, COMMIT_DATA_WRITER = 13, LAST_CALL };
/* A reader's or a writer's state is a message of these two. */
enum { STATE_SOURCE = 1, STATE_PRUNE_COLUMNS };

static const char* const open_steps[] = {
    [DATA_SOURCE] = "open_source",          [BATCH_READER] = "open_reader",
    [STREAM_READER] = "open_stream_reader", [WRITER] = "open_writer",
    [PARTITION_READER] = "open_partition",  [DATA_WRITER] = "open_data_writer",
};

static const char* const call_steps[LAST_CALL + 1] = {
    "unknown_call",  "infer_schema",           "push_predicates",   "push_limit",
    "prune_columns", "plan_partitions",        "serialize",         "initial_offset",
    "latest_offset", "plan_stream_partitions", "commit_offset",     "commit",
    "abort",         "commit_data_writer",     "abort_data_writer",
};

#ifdef SHARED_ERROR
static Buffer last_error;
#else
static _Thread_local Buffer last_error;
#endif

int32_t spark_ds_abi_version(void) { return ABI_VERSION; }

#ifndef NO_LAST_ERROR
const char* spark_ds_last_error(void) { return last_error.data; }
#endif

/* Sends the usual reply unless the script has answered or failed, and frees it. */
static int finish(const Call* call, Buffer usual_reply) {
  if (!call->status && !call->answered && usual_reply.data) {
    call->reply(call->sink, (const uint8_t*)usual_reply.data, (int64_t)usual_reply.size);
  }
  free(usual_reply.data);
  free(last_error.data);
  last_error = call->error;
  return call->status;
}

static void free_contents(Handle* handle) {
  join_threads(handle);
  if (handle->input) let_go(handle->input);
  handle->input = NULL;
  free(handle->task_name.data);
  free(handle->source.data);
  free(handle->prune_columns.data);
  free(handle->projection.columns);
  free(handle->stream_error.data);
  handle->task_name = handle->source = handle->prune_columns = handle->stream_error = (Buffer){0};
  handle->projection = (Projection){0};
}

static Handle* new_handle(const SparkDsHost* host, Field object) {
  Handle* handle = calloc(1, sizeof *handle);
  handle->host = host;
  if (object.number == DATA_SOURCE) {
    append(&handle->source, object.bytes);
  } else if (object.number < PARTITION_READER) {
    append(&handle->source, find_field(object.bytes, 1).bytes);
  } else {
    Span state = find_field(object.bytes, 2).bytes;
    append(&handle->source, find_field(state, STATE_SOURCE).bytes);
    Span prune_columns = find_field(state, STATE_PRUNE_COLUMNS).bytes;
    if (prune_columns.data) append(&handle->prune_columns, prune_columns);
    handle->task_attempt_id = (int64_t)find_field(find_field(object.bytes, 1).bytes, 5).value;
    handle->partition = span_to_number(find_field(object.bytes, 3).bytes);
  }
  handle->ledger = ledger_named(handle_option(handle, "ledger"));
  if (object.number == DATA_WRITER) {
    Span task = find_field(object.bytes, 1).bytes;
    append_format(&handle->task_name, "%d/%d", (int)find_field(task, 3).value,
                  (int)find_field(task, 4).value);
    handle->input = new_input(handle->ledger);
    append_option(&handle->source, "on.write", span_of("pull -1"));
    Buffer epoch = {0};
    append_format(&epoch, "%lld", (long long)find_field(object.bytes, 3).value);
    record(handle->ledger, "task_epoch", span_of_buffer(&epoch));
    free(epoch.data);
  }
  handle->shape = shape_named(handle_option(handle, "shape"));
  /* A task finds the script of a built-in source in its state. */
  if (object.number < PARTITION_READER) {
    Span report = handle_option(handle, "report");
    if (report.data) script_report(ledger_named(report), &handle->source);
    if (handle->shape) script_shape(handle->shape, &handle->source);
  }
  return handle;
}

static void append_capabilities(Buffer* reply, Span data_source) {
  Span numbers = option(data_source, "capabilities");
  if (!numbers.data) numbers = span_of("1");
  for (int64_t number; (number = take_number(&numbers));) {
    append_varint_field(reply, 1, (uint64_t)number);
  }
}

/* Lists those of its extensions that the host offers. Hosts send them packed. */
static void append_extensions(Buffer* reply, const Handle* handle, Span request) {
  Span numbers = handle_option(handle, "extensions");
  if (!numbers.data) numbers = span_of("1");
  for (int64_t number; (number = take_number(&numbers));) {
    for (Span offered = find_field(request, 1000).bytes; offered.size;) {
      if (take_varint(&offered) == (uint64_t)number) append_varint_field(reply, 1000, (uint64_t)number);
    }
  }
}

int spark_ds_open(const SparkDsHost* host, const uint8_t* request, int64_t length, SparkDsSink reply,
                  void* sink, void** out) {
  Span message = {(const char*)request, (size_t)length};
  Field object = {0};
  for (int number = DATA_SOURCE; !object.number && number <= DATA_WRITER; number++) {
    object = find_field(message, number);
  }
  Call call = {.reply = reply, .sink = sink};
  if (!object.number) {
    call.status = 1;
    append(&call.error, span_of("the request names no object"));
    return finish(&call, (Buffer){0});
  }
  Handle* handle = new_handle(host, object);
  take_host_files(handle, message);
  Buffer usual_reply = {0};
  if (is_lines(handle)) open_lines(handle, message, object, &usual_reply);
  if (object.number == DATA_SOURCE) append_capabilities(&usual_reply, span_of_buffer(&handle->source));
  append_extensions(&usual_reply, handle, message);
  if (host->size < (int64_t)sizeof *host) count(handle->ledger, BAD_ARGUMENTS, 1);
  Field threads = find_field(message, 1004);
  if (threads.number) {
    Buffer text = {0};
    append_format(&text, "%d", (int)threads.value);
    record(handle->ledger, "task_threads", span_of_buffer(&text));
    free(text.data);
  }
  Field filters = find_field(message, 1006);
  if (filters.number) record(handle->ledger, "task_filters", filters.bytes);
  Field secret = find_field(message, 1007);
  if (secret.number) {
    record(handle->ledger, "task_secret", find_field(secret.bytes, 2).bytes);
  }
  /* A task's request repeats the whole script, so the journal gets only its TaskContext. */
  Span recorded = object.number < PARTITION_READER ? message : find_field(object.bytes, 1).bytes;
  run_step(handle, open_steps[object.number], recorded, &call);
  if (!handle->shape && handle_option(handle, "shape").data) {
    call.status = 1;
    append(&call.error, span_of("the shapes are int64x16, int64x200, mixed16, string1 and nulls4"));
  }
  if (call.status || call.withheld) {
    free_contents(handle);
    free(handle);
    *out = NULL;
  } else {
    count(handle->ledger, LIVE_HANDLES, 1);
    *out = handle;
  }
  return finish(&call, usual_reply);
}

static void append_number_field(Buffer* message, int64_t number) {
  Buffer digits = {0};
  append_format(&digits, "%lld", (long long)number);
  append_bytes_field(message, 1, span_of_buffer(&digits));
  free(digits.data);
}

static Buffer usual_answer(Handle* handle, Field request) {
  Buffer answer = {0};
  if (request.number == PRUNE_COLUMNS && span_is(handle_option(handle, "prune"), "true")) {
    append(&handle->prune_columns, request.bytes);
    append_varint_field(&answer, 1, true);
  } else if (request.number == PLAN_PARTITIONS) {
    int64_t partitions = number_option(span_of_buffer(&handle->source), "partitions", 1);
    for (int64_t partition = 0; partition < partitions; partition++) {
      append_number_field(&answer, partition);
    }
  } else if (request.number == INITIAL_OFFSET) {
    append_number_field(&answer, 0);
  } else if (request.number == LATEST_OFFSET) {
    append_number_field(&answer, number_option(span_of_buffer(&handle->source), "partitions", 1));
  } else if (request.number == PLAN_STREAM_PARTITIONS) {
    int64_t end = span_to_number(find_field(request.bytes, 2).bytes);
    for (int64_t next = span_to_number(find_field(request.bytes, 1).bytes); next < end; next++) {
      append_number_field(&answer, next);
    }
  } else if (request.number == COMMIT_DATA_WRITER) {
    append_bytes_field(&answer, 1, span_of_buffer(&handle->task_name));
  } else if (request.number == SERIALIZE) {
    append_bytes_field(&answer, STATE_SOURCE, span_of_buffer(&handle->source));
    if (handle->prune_columns.data) {
      append_bytes_field(&answer, STATE_PRUNE_COLUMNS, span_of_buffer(&handle->prune_columns));
    }
    enclose(&answer, 1);
  } else {
    return answer;
  }
  enclose(&answer, request.number);
  return answer;
}

int spark_ds_call(void* handle, const uint8_t* request, int64_t length, SparkDsSink reply,
                  void* sink) {
  enter(handle);
  Span message = {(const char*)request, (size_t)length};
  Field kind = {0};
  next_field(&(Span){message.data, message.size}, &kind);
  Call call = {.reply = reply, .sink = sink};
  if (is_lines(handle)) end_upload(handle, kind.number);
  run_step(handle, call_steps[kind.number <= LAST_CALL ? kind.number : 0], message, &call);
  Buffer answer = is_lines(handle) ? answer_lines(handle, kind) : (Buffer){0};
  if (!answer.data) answer = usual_answer(handle, kind);
  leave(handle);
  return finish(&call, answer);
}

#ifndef NO_STREAM
int spark_ds_stream(void* opaque, const uint8_t* request, int64_t length,
                    struct ArrowArrayStream* in, struct ArrowArrayStream* out) {
  Handle* handle = opaque;
  enter(handle);
  Span message = {(const char*)request, (size_t)length};
  Call call = {0};
  if (handle->input && find_field(message, 2).number && in && !out) {
    offer_stream(handle->input, in);
    run_step(handle, "write", message, &call);
    offer_stream(handle->input, NULL);
  } else if (!find_field(message, 1).number || in || !out || handle->streaming) {
    count(handle->ledger, BAD_ARGUMENTS, 1);
    call.status = 1;
    append(&call.error, span_of("expected one Read, with only `out`, or a Write, with only `in`"));
  } else {
    run_step(handle, "read", message, &call);
    if (!call.status && !call.withheld) start_stream(handle, out);
  }
  leave(handle);
  return finish(&call, (Buffer){0});
}
#endif

void spark_ds_close(void* opaque) {
  Handle* handle = opaque;
  if (handle->closed) {
    count(handle->ledger, DOUBLE_RELEASES, 1);
    return;
  }
  enter(handle);
  if (handle->streaming) count(handle->ledger, CLOSES_BEFORE_RELEASE, 1);
  Call call = {0};
  run_step(handle, "close", (Span){0}, &call);
  retire_host_files(handle);
  handle->closed = true;
  free_contents(handle);
  leave(handle);
  count(handle->ledger, LIVE_HANDLES, -1);
  /* A close is a call too: it ends the life of this thread's error text. */
  finish(&call, (Buffer){0});
}

#endif
