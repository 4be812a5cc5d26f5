/* The ArrowArrayStream of a partition reader. */
#include <stdio.h>
#include <stdlib.h>

#include "handle.h"
#include "script.h"

/* Returns the option `<key>.<partition>` if there is one, and else the option `<key>`. */
static Span partition_option(const Handle* handle, const char* key) {
  char own_key[64];
  snprintf(own_key, sizeof own_key, "%s.%lld", key, (long long)handle->partition);
  Span own = handle_option(handle, own_key);
  return own.data ? own : handle_option(handle, key);
}

static int finish(Handle* handle, const Call* call) {
  free(handle->stream_error.data);
  handle->stream_error = call->error;
  leave(handle);
  return call->status;
}

static int get_schema(struct ArrowArrayStream* stream, struct ArrowSchema* out) {
  Handle* handle = stream->private_data;
  enter(handle);
  Call call = {0};
  run_step(handle, "get_schema", (Span){0}, &call);
  if (!call.status && !call.withheld) {
    Span script = partition_option(handle, "arrow_schema");
    take_schema(&script, &handle->projection, handle->ledger, out);
  }
  return finish(handle, &call);
}

static int get_next(struct ArrowArrayStream* stream, struct ArrowArray* out) {
  Handle* handle = stream->private_data;
  if (handle->shape_batches > 0) {
    handle->shape_batches--;
    send_shape(handle->shape, handle->ledger, out);
    return 0;
  }
  enter(handle);
  out->release = NULL;
  Call call = {.batch = out};
  run_commands(handle, &handle->batches, &call);
  return finish(handle, &call);
}

static const char* get_last_error(struct ArrowArrayStream* stream) {
  return ((Handle*)stream->private_data)->stream_error.data;
}

static void release(struct ArrowArrayStream* stream) {
  Handle* handle = stream->private_data;
  enter(handle);
  join_threads(handle);
  if (handle->streaming) {
    record(handle->ledger, "release_stream", (Span){0});
    count(handle->ledger, LIVE_STREAMS, -1);
  } else {
    count(handle->ledger, DOUBLE_RELEASES, 1);
  }
  handle->streaming = false;
  Span flaw = handle_option(handle, "release");
  if (span_is(flaw, "poisons_batch") && handle->last_batch) poison_array(handle->last_batch);
  if (!span_is(flaw, "leaves_callback")) stream->release = NULL;
  leave(handle);
}

void start_stream(Handle* handle, struct ArrowArrayStream* out) {
  handle->batches = partition_option(handle, "stream");
  if (handle->shape) {
    handle->shape_batches = number_option(span_of_buffer(&handle->source), "batches", 1);
  }
  if (handle->prune_columns.data) {
    handle->projection = projection_of(span_of_buffer(&handle->prune_columns),
                                       partition_option(handle, "arrow_schema"), handle->ledger);
  }
  handle->streaming = true;
  count_live(handle->ledger, LIVE_STREAMS, PEAK_STREAMS);
  *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, handle};
  Span missing = handle_option(handle, "missing_callback");
  if (span_is(missing, "get_schema")) out->get_schema = NULL;
  if (span_is(missing, "get_next")) out->get_next = NULL;
  if (span_is(missing, "get_last_error")) out->get_last_error = NULL;
}
