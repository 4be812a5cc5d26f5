#include "arrays.h"

#include <stdlib.h>
#include <string.h>

#include "script.h"

enum { ALIGNMENT = 64, POISON = 0xdd };

/* The memory of one tree. The struct itself is never freed, so that a second release is counted. */
typedef struct {
  Ledger* ledger;
  Buffer blocks; /* of Span */
  atomic_bool released;
} Owner;

static Owner* new_owner(Ledger* ledger) {
  Owner* owner = calloc(1, sizeof *owner);
  owner->ledger = ledger;
  return owner;
}

/* Hands a buffer to the owner, and returns its data. */
static void* keep(Owner* owner, Buffer buffer) {
  Span block = span_of_buffer(&buffer);
  if (block.data) append(&owner->blocks, (Span){(const char*)&block, sizeof block});
  return buffer.data;
}

static void* allocate(Owner* owner, size_t size) {
  return keep(owner, (Buffer){calloc(1, size), size, size});
}

static void append_pointer(Buffer* list, const void* pointer) {
  append(list, (Span){(const char*)&pointer, sizeof pointer});
}

void poison_array(void* private_data) {
  Owner* owner = private_data;
  const Span* blocks = (const Span*)owner->blocks.data;
  for (size_t i = 0; !owner->released && i < owner->blocks.size / sizeof *blocks; i++) {
    memset((void*)blocks[i].data, POISON, blocks[i].size);
  }
}

/* Memory is poisoned first, so that a host that reads it too late gets wrong values. */
static void release_owner(Owner* owner, Counter live) {
  if (atomic_exchange(&owner->released, true)) {
    count(owner->ledger, DOUBLE_RELEASES, 1);
    return;
  }
  const Span* blocks = (const Span*)owner->blocks.data;
  for (size_t i = 0; i < owner->blocks.size / sizeof *blocks; i++) {
    /* Through a volatile pointer, or the compiler drops a write to memory that is freed next. */
    void* (*volatile fill)(void*, int, size_t) = memset;
    free(fill((void*)blocks[i].data, POISON, blocks[i].size));
  }
  free(owner->blocks.data);
  count(owner->ledger, live, -1);
}

/* Returns a list of the projected children. */
static void* project(Owner* owner, const Projection* projection, void* children) {
  Buffer chosen = {0};
  for (int64_t i = 0; i < projection->count; i++) {
    append_pointer(&chosen, ((void**)children)[projection->columns[i]]);
  }
  return keep(owner, chosen);
}

static void release_child_schema(struct ArrowSchema* schema) { schema->release = NULL; }

static void release_schema(struct ArrowSchema* schema) {
  release_owner(schema->private_data, LIVE_SCHEMAS);
  schema->release = NULL;
}

static struct ArrowSchema* parse_schema(Span* script, Owner* owner) {
  struct ArrowSchema* schema = allocate(owner, sizeof *schema);
  schema->format = keep(owner, take_bytes(script));
  schema->name = keep(owner, take_bytes(script));
  schema->flags = take_number(script);
  schema->release = release_child_schema;
  Buffer children = {0};
  for (Span word; !span_is(word = take_word(script), "end");) {
    if (span_is(word, "child") || span_is(word, "null_child")) {
      append_pointer(&children, span_is(word, "child") ? parse_schema(script, owner) : NULL);
      schema->n_children++;
    } else if (span_is(word, "dictionary")) {
      schema->dictionary = parse_schema(script, owner);
    } else if (span_is(word, "metadata")) {
      schema->metadata = keep(owner, take_bytes(script));
    } else if (span_is(word, "n_children")) {
      schema->n_children = take_number(script);
    } else {
      reject_word(word);
    }
  }
  schema->children = keep(owner, children);
  return schema;
}

void take_schema(Span* script, const Projection* projection, Ledger* ledger,
                 struct ArrowSchema* out) {
  Owner* owner = new_owner(ledger);
  *out = *parse_schema(script, owner);
  if (projection->pruned) {
    out->children = project(owner, projection, out->children);
    out->n_children = projection->count;
  }
  out->release = release_schema;
  out->private_data = owner;
  count(ledger, LIVE_SCHEMAS, 1);
}

Projection projection_of(Span prune_columns, Span schema_script, Ledger* ledger) {
  struct ArrowSchema schema;
  take_schema(&schema_script, &(Projection){0}, ledger, &schema);
  /* A name takes at least two bytes of the message. */
  Projection projection = {true, 0, calloc(prune_columns.size / 2 + 1, sizeof(int64_t))};
  for (Field name; next_field(&prune_columns, &name);) {
    if (name.number != 1) continue;
    int64_t column = 0;
    while (column < schema.n_children && !span_is(name.bytes, schema.children[column]->name)) {
      column++;
    }
    if (column < schema.n_children) {
      projection.columns[projection.count++] = column;
    } else {
      count(ledger, BAD_ARGUMENTS, 1);
    }
  }
  schema.release(&schema);
  return projection;
}

void release_child_array(struct ArrowArray* array) { array->release = NULL; }

static void release_array(struct ArrowArray* array) {
  release_owner(array->private_data, LIVE_BATCHES);
  array->release = NULL;
}

/* Poison follows the bytes, so that a host that reads past them gets wrong values. */
static const void* parse_buffer(Span* script, Owner* owner) {
  int64_t misalignment = take_number(script);
  Buffer bytes = take_bytes(script);
  if (!bytes.data) return NULL;
  size_t size = bytes.size + 3 * ALIGNMENT;
  char* block = memset(allocate(owner, size), POISON, size);
  char* start = block + ALIGNMENT - (uintptr_t)block % ALIGNMENT + misalignment;
  memcpy(start, bytes.data, bytes.size);
  free(bytes.data);
  return start;
}

static struct ArrowArray* parse_array(Span* script, Owner* owner) {
  struct ArrowArray* array = allocate(owner, sizeof *array);
  array->length = take_number(script);
  array->null_count = take_number(script);
  array->offset = take_number(script);
  array->release = release_child_array;
  Buffer buffers = {0};
  Buffer children = {0};
  for (Span word; !span_is(word = take_word(script), "end");) {
    if (span_is(word, "buffer")) {
      append_pointer(&buffers, parse_buffer(script, owner));
      array->n_buffers++;
    } else if (span_is(word, "record_address")) {
      Span last = {buffers.data + buffers.size - sizeof(void*), sizeof(void*)};
      record(owner->ledger, "address", last);
    } else if (span_is(word, "child") || span_is(word, "null_child")) {
      append_pointer(&children, span_is(word, "child") ? parse_array(script, owner) : NULL);
      array->n_children++;
    } else if (span_is(word, "dictionary")) {
      array->dictionary = parse_array(script, owner);
    } else if (span_is(word, "n_buffers")) {
      array->n_buffers = take_number(script);
    } else if (span_is(word, "n_children")) {
      array->n_children = take_number(script);
    } else if (span_is(word, "released")) {
      array->release = NULL;
    } else {
      reject_word(word);
    }
  }
  array->buffers = keep(owner, buffers);
  array->children = keep(owner, children);
  return array;
}

void take_array(Span* script, const Projection* projection, Ledger* ledger, struct ArrowArray* out) {
  Owner* owner = new_owner(ledger);
  *out = *parse_array(script, owner);
  if (projection->pruned) {
    out->children = project(owner, projection, out->children);
    out->n_children = projection->count;
  }
  out->release = release_array;
  out->private_data = owner;
  count_live(ledger, LIVE_BATCHES, PEAK_BATCHES);
  count(ledger, BATCHES_SENT, 1);
}
