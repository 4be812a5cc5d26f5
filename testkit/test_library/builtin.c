#include "builtin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "arrays.h"
#include "script.h"

/* Tells two builds of the library apart. */
#ifndef BUILD_TAG
#define BUILD_TAG 0
#endif

enum { ROWS = 8192 };

/* Each has the number of its field in DataType. */
typedef enum { INT = 5, LONG = 6, DOUBLE = 8, DECIMAL = 9, STRING = 10, DATE = 12 } Type;

static const char* const formats[] = {
    [INT] = "i", [LONG] = "l", [DOUBLE] = "g", [DECIMAL] = "d:18,2", [STRING] = "u", [DATE] = "tdD",
};

struct Shape {
  const char* name;
  int columns;
  /* The columns repeat these types. */
  int type_count;
  Type types[8];
  bool nulls;
  struct ArrowArray batch;
};

static Shape shapes[] = {
    {"int64x16", 16, 1, {LONG}, false, {0}},
    {"int64x200", 200, 1, {LONG}, false, {0}},
    {"mixed16", 16, 8, {LONG, INT, DOUBLE, STRING, DECIMAL, DATE, DOUBLE, STRING}, false, {0}},
    {"nulls4", 4, 1, {LONG}, true, {0}},
    {"string1", 1, 1, {STRING}, false, {0}},
};

static Type type_of(const Shape* shape, int column) {
  return shape->types[column % shape->type_count];
}

/* Row r of column c holds r + c: as a number, as the digits of a decimal, or after "value-". */
static struct ArrowArray* build_column(Type type, int column) {
  void* values = aligned_alloc(64, ROWS * 16);
  Buffer text = {0};
  for (int row = 0; row < ROWS; row++) {
    int value = row + column;
    switch (type) {
      case INT:
      case DATE:
        ((int32_t*)values)[row] = value;
        break;
      case LONG:
        ((int64_t*)values)[row] = value;
        break;
      case DOUBLE:
        ((double*)values)[row] = value;
        break;
      case DECIMAL:
        ((int64_t*)values)[2 * row] = value;
        ((int64_t*)values)[2 * row + 1] = 0;
        break;
      case STRING:
        ((int32_t*)values)[row] = (int32_t)text.size;
        append_format(&text, "value-%d", value);
        ((int32_t*)values)[row + 1] = (int32_t)text.size;
        break;
    }
  }
  const void** buffers = calloc(3, sizeof *buffers);
  buffers[1] = values;
  buffers[2] = text.data;
  struct ArrowArray* array = malloc(sizeof *array);
  *array = (struct ArrowArray){.length = ROWS,
                               .n_buffers = type == STRING ? 3 : 2,
                               .buffers = buffers,
                               .release = release_child_array};
  return array;
}

/* Makes about a tenth of the rows null, in no pattern. */
static void add_nulls(struct ArrowArray* array, int column) {
  uint8_t* validity = calloc(ROWS / 8, 1);
  for (int row = 0; row < ROWS; row++) {
    uint32_t mixed = (uint32_t)(row * 4 + column) * 2654435761u;
    bool valid = ((mixed ^ mixed >> 15) * 2246822519u >> 16) % 10 != 0;
    validity[row / 8] |= (uint8_t)(valid << row % 8);
    array->null_count += !valid;
  }
  array->buffers[0] = validity;
}

static void release_shape(struct ArrowArray* batch) {
  count(batch->private_data, LIVE_BATCHES, -1);
  batch->release = NULL;
}

static void build_batch(Shape* shape) {
  static const void* no_validity[1];
  struct ArrowArray** children = calloc((size_t)shape->columns, sizeof *children);
  for (int column = 0; column < shape->columns; column++) {
    children[column] = build_column(type_of(shape, column), column);
    if (shape->nulls) add_nulls(children[column], column);
  }
  shape->batch = (struct ArrowArray){.length = ROWS,
                                     .n_buffers = 1,
                                     .n_children = shape->columns,
                                     .buffers = no_validity,
                                     .children = children,
                                     .release = release_shape};
}

const Shape* shape_named(Span name) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  for (Shape* shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes; shape++) {
    if (span_is(name, shape->name)) {
      pthread_mutex_lock(&lock);
      if (!shape->batch.release) build_batch(shape);
      pthread_mutex_unlock(&lock);
      return shape;
    }
  }
  return NULL;
}

void send_shape(const Shape* shape, Ledger* ledger, struct ArrowArray* out) {
  *out = shape->batch;
  out->private_data = ledger;
  count_live(ledger, LIVE_BATCHES, PEAK_BATCHES);
}

static void append_struct_field(Buffer* struct_type, const char* name, Type type) {
  Buffer field = {0};
  if (type == DECIMAL) {
    append_varint_field(&field, 1, 18);
    append_varint_field(&field, 2, 2);
  }
  enclose(&field, type);
  enclose(&field, 2);
  append_bytes_field(&field, 1, span_of(name));
  append_varint_field(&field, 3, true);
  append_bytes_field(struct_type, 1, span_of_buffer(&field));
  free(field.data);
}

/* Columns without names are c0, c1 and so on. */
static void name_column(char name[16], const char* const* names, int column) {
  if (names) {
    snprintf(name, 16, "%s", names[column]);
  } else {
    snprintf(name, 16, "c%d", column);
  }
}

static Buffer schema_reply(const Shape* shape, const char* const* names) {
  Buffer reply = {0};
  for (int column = 0; column < shape->columns; column++) {
    char name[16];
    name_column(name, names, column);
    append_struct_field(&reply, name, type_of(shape, column));
  }
  enclose(&reply, 1);
  return reply;
}

/* Scripts both schemas: the reply to InferSchema, and the stream's. */
static void script_schemas(const Shape* shape, const char* const* names, Buffer* data_source) {
  Buffer arrow = {0};
  append_hex(&arrow, span_of("+s"));
  append(&arrow, span_of(" x 0"));
  for (int column = 0; column < shape->columns; column++) {
    char name[16];
    name_column(name, names, column);
    append(&arrow, span_of(" child "));
    append_hex(&arrow, span_of(formats[type_of(shape, column)]));
    append(&arrow, span_of(" "));
    append_hex(&arrow, span_of(name));
    append_format(&arrow, " %d end", ARROW_FLAG_NULLABLE);
  }
  append(&arrow, span_of(" end"));
  Buffer reply = schema_reply(shape, names);
  enclose(&reply, 1);
  Buffer infer = {0};
  append(&infer, span_of("reply "));
  append_hex(&infer, span_of_buffer(&reply));
  append_option(data_source, "on.infer_schema", span_of_buffer(&infer));
  append_option(data_source, "arrow_schema", span_of_buffer(&arrow));
  free(reply.data);
  free(arrow.data);
  free(infer.data);
}

void script_shape(const Shape* shape, Buffer* data_source) {
  script_schemas(shape, NULL, data_source);
}

static const Shape lines = {"lines", 3, 3, {LONG, DOUBLE, STRING}, true, {0}};
static const char* const lines_names[] = {"id", "d", "s"};

void script_lines_schema(Buffer* data_source) { script_schemas(&lines, lines_names, data_source); }

Buffer lines_schema_reply(void) { return schema_reply(&lines, lines_names); }

/* Exported, so that a host that loads libraries with global symbols mixes up the copies. */
SPARK_DS_EXPORT int test_library_build_tag(void) { return BUILD_TAG; }

void script_report(Ledger* ledger, Buffer* data_source) {
  static const Shape one_string = {"report", 1, 1, {STRING}, false, {0}};
  script_shape(&one_string, data_source);
  Buffer report = {0};
  append_format(&report, "build_tag %d\n", test_library_build_tag());
  append_report(&report, ledger);
  int32_t offsets[] = {0, (int32_t)report.size};
  Buffer stream = {0};
  append(&stream, span_of("batch 1 0 0 buffer 0 - child 1 0 0 buffer 0 - buffer 0 "));
  append_hex(&stream, (Span){(const char*)offsets, sizeof offsets});
  append(&stream, span_of(" buffer 0 "));
  append_hex(&stream, span_of_buffer(&report));
  append(&stream, span_of(" end end"));
  append_option(data_source, "stream", span_of_buffer(&stream));
  free(report.data);
  free(stream.data);
}
