#include "input.h"

#include <stdlib.h>

#include "transcript.h"

struct Input {
  Ledger* ledger;
  struct ArrowArrayStream* offered;
  struct ArrowArrayStream taken;
  struct ArrowSchema schema;
  Buffer kept; /* of struct ArrowArray */
};

static struct ArrowArray* kept_end(const Input* input) {
  return (struct ArrowArray*)input->kept.data + input->kept.size / sizeof(struct ArrowArray);
}

const struct ArrowArray* kept_batch(const Input* input, size_t index) {
  const struct ArrowArray* first = (const void*)input->kept.data;
  return index < input->kept.size / sizeof *first ? first + index : NULL;
}

Input* new_input(Ledger* ledger) {
  Input* input = calloc(1, sizeof *input);
  input->ledger = ledger;
  return input;
}

void offer_stream(Input* input, struct ArrowArrayStream* stream) { input->offered = stream; }

void take_stream(Input* input) {
  if (input->taken.release) input->taken.release(&input->taken);
  input->taken = *input->offered;
  input->offered->release = NULL;
  input->offered = NULL;
}

static void release_batch(Input* input, struct ArrowArray* batch) {
  batch->release(batch);
  if (batch->release) count(input->ledger, BAD_ARGUMENTS, 1);
}

int pull(Input* input, int64_t limit, bool keep) {
  struct ArrowArrayStream* stream = input->offered ? input->offered : &input->taken;
  int status = input->schema.release ? 0 : stream->get_schema(stream, &input->schema);
  while (!status && limit--) {
    struct ArrowArray batch;
    status = stream->get_next(stream, &batch);
    if (status || !batch.release) break;
    count(input->ledger, BATCHES_RECEIVED, 1);
    count(input->ledger, ROWS_RECEIVED, batch.length);
    if (keep) {
      append(&input->kept, (Span){(const char*)&batch, sizeof batch});
    } else {
      release_batch(input, &batch);
    }
  }
  if (status) {
    const char* text = stream->get_last_error(stream);
    record(input->ledger, "input_error", span_of(text ? text : ""));
  }
  return status;
}

static void release_moved(struct ArrowArray* batch) {
  for (int64_t i = 0; i < batch->n_children; i++) {
    batch->children[i]->release(batch->children[i]);
    free(batch->children[i]);
  }
  free(batch->children);
  batch->release = NULL;
}

void move_children(Input* input) {
  static const void* no_validity[1];
  for (struct ArrowArray* batch = (void*)input->kept.data; batch != kept_end(input); batch++) {
    struct ArrowArray moved = *batch;
    moved.buffers = no_validity;
    moved.children = calloc((size_t)batch->n_children, sizeof *moved.children);
    moved.release = release_moved;
    for (int64_t i = 0; i < batch->n_children; i++) {
      moved.children[i] = malloc(sizeof moved);
      *moved.children[i] = *batch->children[i];
      batch->children[i]->release = NULL;
    }
    release_batch(input, batch);
    *batch = moved;
  }
}

void let_go(Input* input) {
  for (struct ArrowArray* batch = (void*)input->kept.data; batch != kept_end(input); batch++) {
    record_array(input->ledger, "received", &input->schema, batch);
    release_batch(input, batch);
  }
  if (input->schema.release) {
    record_schema(input->ledger, "received_schema", &input->schema);
    input->schema.release(&input->schema);
  }
  if (input->taken.release) input->taken.release(&input->taken);
  record(input->ledger, "let_go", (Span){0});
  free(input->kept.data);
  free(input);
}
