#include "handle.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "files.h"
#include "script.h"

/* A host that never interrupts fails its test instead of hanging it. */
enum { LONGEST_WAIT_MILLIS = 20000 };

Span handle_option(const Handle* handle, const char* key) {
  return option(span_of_buffer(&handle->source), key);
}

void enter(Handle* handle) {
  if (atomic_fetch_add(&handle->calls_in_progress, 1)) count(handle->ledger, OVERLAPPING_CALLS, 1);
  if (handle->closed) count(handle->ledger, BAD_ARGUMENTS, 1);
}

void leave(Handle* handle) { atomic_fetch_sub(&handle->calls_in_progress, 1); }

static void sleep_millis(int64_t millis) { usleep((useconds_t)(millis * 1000)); }

static void send_reply(Call* call, const void* data, int64_t length) {
  call->reply(call->sink, data, length);
  call->answered = true;
}

/* Sends a reply of `size` bytes that holds one unknown field. */
static void send_padding(Call* call, int64_t size) {
  uint8_t* data = calloc((size_t)size, 1);
  uint64_t rest = (uint64_t)size - 6;
  data[0] = 15 << 3 | 2;
  for (int i = 0; i < 5; i++) data[1 + i] = (uint8_t)((rest >> 7 * i & 127) | (i < 4 ? 128 : 0));
  send_reply(call, data, size);
  free(data);
}

static void await_interrupt(Handle* handle) {
  count(handle->ledger, WAITING_CALLS, 1);
  for (int waited = 0; waited < LONGEST_WAIT_MILLIS; waited++) {
    if (handle->host->is_interrupted(handle->task_attempt_id)) {
      count(handle->ledger, INTERRUPTS_SEEN, 1);
      break;
    }
    sleep_millis(1);
  }
  count(handle->ledger, WAITING_CALLS, -1);
}

static void await_streams(Handle* handle, int64_t streams) {
  for (int waited = 0; waited < LONGEST_WAIT_MILLIS; waited++) {
    if (counter_value(handle->ledger, PEAK_STREAMS) >= streams) break;
    sleep_millis(1);
  }
}

typedef struct {
  Handle* handle;
  Span* script;
  Call* call;
  Span word;
} Command;

static void run_command(Command command);

static void* run_on_thread(void* command) {
  run_command(*(Command*)command);
  return NULL;
}

typedef struct {
  Handle* handle;
  Buffer script;
} Background;

static void* run_in_background(void* argument) {
  Background* work = argument;
  Span script = span_of_buffer(&work->script);
  Call call = {0};
  run_commands(work->handle, &script, &call);
  free(call.error.data);
  free(work->script.data);
  free(work);
  return NULL;
}

static void start_in_background(Handle* handle, Buffer script) {
  if (handle->thread_count == MOST_THREADS) reject_word(span_of("too many threads"));
  Background* work = malloc(sizeof *work);
  *work = (Background){handle, script};
  pthread_create(&handle->threads[handle->thread_count++], NULL, run_in_background, work);
}

void join_threads(Handle* handle) {
  while (handle->thread_count) pthread_join(handle->threads[--handle->thread_count], NULL);
}

static void* log_forever(void* host) {
  for (;;) {
    ((const SparkDsHost*)host)->log(SPARK_DS_LOG_TRACE, "still here");
    sleep_millis(5);
  }
  return NULL;
}

static void* let_go_later(void* input) {
  sleep_millis(50);
  let_go(input);
  return NULL;
}

static void segfault(void) {
  int* volatile nowhere = NULL;
  *nowhere = 1;
}

static void pull_or_fail(Handle* handle, Call* call, int64_t limit, bool keep) {
  call->status = pull(handle->input, limit, keep);
  if (call->status) append(&call->error, span_of("the input failed"));
}

static void run_command(Command command) {
  Handle* handle = command.handle;
  Span* script = command.script;
  Call* call = command.call;
  Span word = command.word;
  pthread_t thread;
  if (span_is(word, "reply")) {
    Buffer bytes = take_bytes(script);
    send_reply(call, bytes.data, (int64_t)bytes.size);
    /* The host must have copied it. */
    for (volatile char* byte = bytes.data; bytes.size--;) *byte++ = -1;
    free(bytes.data);
  } else if (span_is(word, "reply_with_length")) {
    int64_t length = take_number(script);
    Buffer bytes = take_bytes(script);
    send_reply(call, bytes.data, length);
    free(bytes.data);
  } else if (span_is(word, "reply_padding")) {
    send_padding(call, take_number(script));
  } else if (span_is(word, "silence")) {
    call->answered = true;
  } else if (span_is(word, "withhold")) {
    call->withheld = true;
  } else if (span_is(word, "end_unless_alone")) {
    if (counter_value(handle->ledger, LIVE_STREAMS) > 1) script->size = 0;
  } else if (span_is(word, "fail")) {
    call->status = (int)take_number(script);
    call->error = take_bytes(script);
  } else if (span_is(word, "batch")) {
    take_array(script, &handle->projection, handle->ledger, call->batch);
    handle->last_batch = call->batch->private_data;
  } else if (span_is(word, "log")) {
    int32_t level = (int32_t)take_number(script);
    Buffer message = take_bytes(script);
    handle->host->log(level, message.data);
    free(message.data);
  } else if (span_is(word, "log_forever")) {
    pthread_create(&thread, NULL, log_forever, (void*)handle->host);
    pthread_detach(thread);
  } else if (span_is(word, "sleep")) {
    sleep_millis(take_number(script));
  } else if (span_is(word, "print")) {
    Buffer text = take_bytes(script);
    fwrite(text.data, 1, text.size, stdout);
    fflush(stdout);
    free(text.data);
  } else if (span_is(word, "segfault")) {
    segfault();
  } else if (span_is(word, "segfault_once")) {
    Buffer path = take_bytes(script);
    if (open(path.data, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0) segfault();
    free(path.data);
  } else if (span_is(word, "abort")) {
    abort();
  } else if (span_is(word, "exit")) {
    exit((int)take_number(script));
  } else if (span_is(word, "await_interrupt")) {
    await_interrupt(handle);
  } else if (span_is(word, "await_streams")) {
    await_streams(handle, take_number(script));
  } else if (span_is(word, "ask_interrupted")) {
    char answer = handle->host->is_interrupted(take_number(script));
    record(handle->ledger, "interrupted", (Span){&answer, 1});
  } else if (span_is(word, "pull")) {
    pull_or_fail(handle, call, take_number(script), true);
  } else if (span_is(word, "discard")) {
    pull_or_fail(handle, call, -1, false);
  } else if (span_is(word, "try_pull")) {
    pull(handle->input, take_number(script), true);
  } else if (span_is(word, "take_stream")) {
    take_stream(handle->input);
  } else if (span_is(word, "move_children")) {
    move_children(handle->input);
  } else if (span_is(word, "let_go_later")) {
    pthread_create(&thread, NULL, let_go_later, handle->input);
    pthread_detach(thread);
    handle->input = NULL;
  } else if (span_is(word, "on_thread")) {
    command.word = take_word(script);
    pthread_create(&thread, NULL, run_on_thread, &command);
    pthread_join(thread, NULL);
  } else if (span_is(word, "in_background")) {
    start_in_background(handle, take_bytes(script));
  } else if (span_is(word, "join")) {
    join_threads(handle);
  } else if (!run_file_command(handle, word, script, call)) {
    reject_word(word);
  }
}

void run_commands(Handle* handle, Span* script, Call* call) {
  while (!call->status && !(call->batch && call->batch->release)) {
    Span word = take_word(script);
    if (!word.size) return;
    run_command((Command){handle, script, call, word});
  }
}

void run_step(Handle* handle, const char* step, Span request, Call* call) {
  record(handle->ledger, step, request);
  char key[64];
  snprintf(key, sizeof key, "on.%s", step);
  Span script = handle_option(handle, key);
  run_commands(handle, &script, call);
}
