/* The object behind every handle, and the commands that scripts give it. */
#ifndef HANDLE_H
#define HANDLE_H

#include <pthread.h>

#include "arrays.h"
#include "builtin.h"
#include "input.h"
#include "nativesource_files.h"

enum { MOST_THREADS = 16 };

/* The struct itself is never freed, so that a second close is counted. */
typedef struct {
  const SparkDsHost* host;
  Ledger* ledger;
  /* The DataSource message, whose options are the script. */
  Buffer source;
  /* The PruneColumns message, when the reader agreed to it. */
  Buffer prune_columns;
  atomic_int calls_in_progress;
  atomic_bool closed;

  NativeSourceFileCall file_call;
  int64_t file_context;
  /* Those of `in_background`. */
  pthread_t threads[MOST_THREADS];
  int thread_count;

  int64_t task_attempt_id;
  /* Counts calls, for answers that change. */
  int64_t answers;
  /* A data writer's commit message, and what it has been given. */
  Buffer task_name;
  Input* input;

  /* Only a partition reader has the rest. */
  int64_t partition;
  bool streaming;
  Projection projection;
  /* What is left of the stream's script. */
  Span batches;
  /* Sent `shape_batches` times before the script starts. */
  const Shape* shape;
  int64_t shape_batches;
  Buffer stream_error;
  /* The private data of the last scripted batch. */
  void* last_batch;
} Handle;

/* One call from the host. Commands read the first three fields and set the others. */
typedef struct {
  SparkDsSink reply;
  void* sink;
  struct ArrowArray* batch;

  int status;
  Buffer error;
  /* The script has answered, so the usual reply is left out. */
  bool answered;
  /* The call succeeds without its handle, stream or schema. */
  bool withheld;
} Call;

Span handle_option(const Handle* handle, const char* key);

/* These stand around each call, and count the calls that overlap or come after the close. */
void enter(Handle* handle);
void leave(Handle* handle);

/* Runs commands off the front of a script, up to its end, a failure or a batch. */
void run_commands(Handle* handle, Span* script, Call* call);
/* Records a request in the journal, and runs the script in the option `on.<step>`. */
void run_step(Handle* handle, const char* step, Span request, Call* call);

/* Waits for the threads of `in_background`. */
void join_threads(Handle* handle);

/* Fills `out` with the stream of a partition reader. */
void start_stream(Handle* handle, struct ArrowArrayStream* out);

#endif
