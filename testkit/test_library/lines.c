/* The reads of the lines source. A partition, and a step of its stream, is three lines. */
#include "lines.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "script.h"

enum { PARTITION_ROWS = 3, MOST_ROWS = 256 };

/* Field numbers of OpenRequest, CallRequest and their companions. */
enum { DATA_SOURCE = 10, WRITER = 13, PARTITION_READER, DATA_WRITER };
enum { PUSH_PREDICATES = 2, PUSH_LIMIT, PLAN_STREAM_PARTITIONS = 9 };
enum { ESTIMATE_STATISTICS = 1000, REPORT_METRICS, LIMIT_RANGE, INFER_FILE_SCHEMA };
enum { PLAN_FILE_READS = 1004, PLAN_FILE_WRITES };

static atomic_bool loader_has_ended;

static void note_end(void* flag) { *(atomic_bool*)flag = true; }

__attribute__((constructor)) static void watch_loader(void) {
  pthread_key_t key;
  if (!pthread_key_create(&key, note_end)) pthread_setspecific(key, &loader_has_ended);
}

bool is_lines(const Handle* handle) { return handle_option(handle, "fault").data; }

bool has_fault(const Handle* handle, const char* fault) {
  return span_is(handle_option(handle, "fault"), fault);
}

static int64_t number(const Handle* handle, const char* key, int64_t otherwise) {
  return number_option(span_of_buffer(&handle->source), key, otherwise);
}

static void set_number(Handle* handle, const char* key, int64_t value) {
  char digits[24];
  snprintf(digits, sizeof digits, "%lld", (long long)value);
  append_option(&handle->source, key, span_of(digits));
}

static Span predicate(const Handle* handle, int index) {
  char key[32];
  snprintf(key, sizeof key, "predicate.%d", index);
  return handle_option(handle, key);
}

/* Keeps the predicates in the options, and so in the state. Returns a PushPredicatesReply. */
static Buffer keep_predicates(Handle* handle, Span message, int field_number) {
  Buffer uses = {0};
  int index = 0;
  for (Field json; next_field(&message, &json);) {
    if (json.number != field_number) continue;
    if (has_fault(handle, "crashes_on_in") && span_contains(json.bytes, "\"IN\"")) abort();
    char key[32];
    snprintf(key, sizeof key, "predicate.%d", index++);
    append_option(&handle->source, key, json.bytes);
    append_varint_field(&uses, 1, is_understood(json.bytes) ? 2 : 0);
  }
  return uses;
}

static Row parse_row(const char* line) {
  Row row = {0};
  char* rest;
  char d[32] = "";
  row.id = strtoll(line, &rest, 10);
  sscanf(rest, "%31s %63s", d, row.s);
  row.d = strtod(d, NULL);
  row.has_d = strcmp(d, "null");
  row.has_s = strcmp(row.s, "null");
  return row;
}

static void append_buffer(Buffer* script, const void* data, size_t size) {
  append(script, span_of(" buffer 0 "));
  append_hex(script, (Span){data, size});
}

static void append_batch(Buffer* script, const Row* rows, size_t count) {
  int64_t ids[MOST_ROWS];
  double doubles[MOST_ROWS];
  int32_t offsets[MOST_ROWS + 1] = {0};
  uint8_t valid[2][MOST_ROWS / 8] = {{0}};
  Buffer text = {0};
  for (size_t i = 0; i < count; i++) {
    ids[i] = rows[i].id;
    doubles[i] = rows[i].d;
    append(&text, span_of(rows[i].s));
    offsets[i + 1] = (int32_t)text.size;
    valid[0][i / 8] |= (uint8_t)(rows[i].has_d << i % 8);
    valid[1][i / 8] |= (uint8_t)(rows[i].has_s << i % 8);
  }
  append_format(script, " batch %zu 0 0 buffer 0 - child %zu 0 0 buffer 0 -", count, count);
  append_buffer(script, ids, count * sizeof *ids);
  append_format(script, " end child %zu -1 0", count);
  append_buffer(script, valid[0], sizeof valid[0]);
  append_buffer(script, doubles, count * sizeof *doubles);
  append_format(script, " end child %zu -1 0", count);
  append_buffer(script, valid[1], sizeof valid[1]);
  append_buffer(script, offsets, (count + 1) * sizeof *offsets);
  append_buffer(script, text.data, text.size);
  append(script, span_of(" end end"));
  free(text.data);
}

/* A line belongs to the range that holds its first byte. */
static bool is_in_range(const Handle* handle, Span range, uint64_t position) {
  uint64_t start = find_field(range, 2).value;
  uint64_t end = start + find_field(range, 3).value;
  return position >= start + (start && has_fault(handle, "range_gap")) &&
         position < end + has_fault(handle, "range_overlap");
}

static void script_partition(Handle* handle, Span partition) {
  static atomic_int reads;
  bool is_range = handle_option(handle, "ranges").data;
  Buffer path = is_range ? (Buffer){0} : stored_file(handle, "rows");
  if (is_range) append(&path, find_field(partition, 1).bytes);
  Buffer file = read_lines(handle, path.data);
  int64_t limit = number(handle, "limit", MOST_ROWS);
  Row rows[MOST_ROWS];
  int64_t count = 0;
  int64_t index = 0;
  for (char* line = file.data; strchr(line, '\n'); line = strchr(line, '\n') + 1, index++) {
    bool wanted = is_range ? is_in_range(handle, partition, (uint64_t)(line - file.data))
                           : index / PARTITION_ROWS == handle->partition;
    Row row = parse_row(line);
    for (int i = 0; wanted && predicate(handle, i).data; i++) {
      wanted = matches(handle, predicate(handle, i), &row);
    }
    if (has_fault(handle, "drifts")) row.id += reads++;
    int64_t counted = has_fault(handle, "limit_before_filter") ? index % PARTITION_ROWS : count;
    if (wanted && counted < limit && count < MOST_ROWS) rows[count++] = row;
  }
  if (has_fault(handle, "state_in_memory") && number(handle, "planner", 0) != getpid()) count = 0;
  Buffer script = {0};
  append(&script, span_of(has_fault(handle, "shared_cursor") ? "end_unless_alone" : ""));
  append_batch(&script, rows, (size_t)count);
  append_option(&handle->source, "stream", span_of_buffer(&script));
  free(script.data);
  free(file.data);
  free(path.data);
}

static void script_source(Handle* handle) {
  Buffer path = stored_file(handle, "rows");
  Buffer file = read_lines(handle, path.data);
  int64_t rows = 0;
  for (size_t i = 0; i < file.size; i++) rows += file.data[i] == '\n';
  free(file.data);
  free(path.data);
  set_number(handle, "partitions", (rows + PARTITION_ROWS - 1) / PARTITION_ROWS);
  set_number(handle, "planner", getpid());
  append_option(&handle->source, "capabilities", span_of("1 2 3 4 5"));
  append_option(&handle->source, "extensions", span_of("1 2 3 4 5 6 9"));
  append_option(&handle->source, "prune", span_of("true"));
  script_lines_schema(&handle->source);
}

static void append_declarations(Buffer* reply) {
  Buffer metric = {0};
  append_bytes_field(&metric, 1, span_of("polls"));
  append_bytes_field(reply, 1001, span_of_buffer(&metric));
  free(metric.data);
  /* Readable, writable and splittable. */
  append_bytes_field(reply, 1002, span_of("\x08\x01\x10\x01\x18\x01"));
}

void open_lines(Handle* handle, Span request, Field object, Buffer* reply) {
  if (has_fault(handle, "needs_loader") && loader_has_ended) abort();
  if (object.number < PARTITION_READER) script_source(handle);
  if (object.number == DATA_SOURCE) append_declarations(reply);
  if (object.number == PARTITION_READER) script_partition(handle, find_field(object.bytes, 3).bytes);
  if (object.number == WRITER || object.number == DATA_WRITER) open_sink(handle, request, object);
  if (has_fault(handle, "refuses_unknown_fields") && find_field(object.bytes, 900).number) {
    append_option(&handle->source, "on.open_reader", span_of("fail 1 x6669656c6420393030"));
  }
}

static Buffer number_reply(int64_t value) {
  Buffer reply = {0};
  append_format(&reply, "%lld", (long long)value);
  enclose(&reply, 1);
  return reply;
}

static Buffer limit_range(const Handle* handle, Span request) {
  int64_t start = span_to_number(find_field(request, 1).bytes);
  int64_t end = span_to_number(find_field(request, 2).bytes);
  int64_t steps = (int64_t)find_field(request, 3).value / PARTITION_ROWS;
  if (!steps && !has_fault(handle, "stalls")) steps = 1;
  if (has_fault(handle, "admits_too_many") && steps > 1) steps++;
  return number_reply(steps < end - start ? start + steps : end);
}

/* Returns a reply only for a fault: the usual one plans the range rightly. */
static Buffer plan_range(Handle* handle, Span request) {
  int64_t start = span_to_number(find_field(request, 1).bytes);
  if (has_fault(handle, "includes_start") && start) return number_reply(start - 1);
  if (has_fault(handle, "consumes_range") && handle->answers++) return number_reply(start);
  return (Buffer){0};
}

static Buffer report_metrics(Handle* handle) {
  int64_t polls = ++handle->answers;
  Buffer values = {0};
  append_bytes_field(&values, 1, span_of(has_fault(handle, "unknown_metric") ? "other" : "polls"));
  append_varint_field(&values, 2, (uint64_t)(has_fault(handle, "falling_metric") ? 1000 - polls : polls));
  enclose(&values, 1);
  return values;
}

/* Returns a SerializeReply, with the state that Serialize would give. */
static Buffer plan_files(Handle* handle, Field call) {
  Handle planned = {0};
  append(&planned.source, span_of_buffer(&handle->source));
  Buffer names = {0};
  if (call.number == PLAN_FILE_READS) {
    append_option(&planned.source, "ranges", span_of("true"));
    free(keep_predicates(&planned, call.bytes, 2).data);
    Span fields = find_field(call.bytes, 1).bytes;
    for (Field field; next_field(&fields, &field);) {
      if (field.number == 1) append_bytes_field(&names, 1, find_field(field.bytes, 1).bytes);
    }
  }
  Buffer state = planned.source;
  enclose(&state, 1);
  if (call.number == PLAN_FILE_READS) append_bytes_field(&state, 2, span_of_buffer(&names));
  free(names.data);
  enclose(&state, 1);
  return state;
}

static Buffer answer(Handle* handle, Field call) {
  Buffer reply = {0};
  switch (call.number) {
    case PUSH_PREDICATES:
      return keep_predicates(handle, call.bytes, 1);
    case PUSH_LIMIT: {
      int64_t limit = (int64_t)find_field(call.bytes, 1).value;
      set_number(handle, "limit", has_fault(handle, "short_limit") ? limit - 1 : limit);
      append_varint_field(&reply, 1, true);
      return reply;
    }
    case ESTIMATE_STATISTICS:
      if (has_fault(handle, "estimate_consumes")) set_number(handle, "limit", 1);
      append_varint_field(&reply, 1, (uint64_t)number(handle, "partitions", 0) * PARTITION_ROWS);
      return reply;
    case PLAN_STREAM_PARTITIONS:
      return plan_range(handle, call.bytes);
    case REPORT_METRICS:
      return report_metrics(handle);
    case LIMIT_RANGE:
      return limit_range(handle, call.bytes);
    case INFER_FILE_SCHEMA:
      return lines_schema_reply();
    case PLAN_FILE_READS:
    case PLAN_FILE_WRITES:
      return plan_files(handle, call);
    default:
      return answer_sink(handle, call);
  }
}

Buffer answer_lines(Handle* handle, Field call) {
  Buffer reply = answer(handle, call);
  if (reply.data) enclose(&reply, call.number);
  return reply;
}
