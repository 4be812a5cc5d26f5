#include "bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

Span span_of(const char* text) { return (Span){text, strlen(text)}; }

Span span_of_buffer(const Buffer* buffer) { return (Span){buffer->data, buffer->size}; }

bool span_is(Span span, const char* text) {
  return span.data && span.size == strlen(text) && memcmp(span.data, text, span.size) == 0;
}

bool span_contains(Span span, const char* text) {
  for (size_t start = 0; start + strlen(text) <= span.size; start++) {
    if (span_is((Span){span.data + start, strlen(text)}, text)) return true;
  }
  return false;
}

int64_t span_to_number(Span span) {
  char digits[24] = {0};
  if (span.data && span.size < sizeof digits) memcpy(digits, span.data, span.size);
  return strtoll(digits, NULL, 10);
}

void append(Buffer* buffer, Span bytes) {
  if (buffer->size + bytes.size >= buffer->capacity) {
    buffer->capacity = 2 * (buffer->size + bytes.size) + 1;
    buffer->data = realloc(buffer->data, buffer->capacity);
  }
  if (bytes.size) memcpy(buffer->data + buffer->size, bytes.data, bytes.size);
  buffer->size += bytes.size;
  buffer->data[buffer->size] = '\0';
}

void append_hex(Buffer* buffer, Span bytes) {
  static const char digits[] = "0123456789abcdef";
  append(buffer, span_of("x"));
  for (size_t i = 0; i < bytes.size; i++) {
    uint8_t byte = (uint8_t)bytes.data[i];
    char pair[] = {digits[byte >> 4], digits[byte & 15]};
    append(buffer, (Span){pair, 2});
  }
}

void append_format(Buffer* buffer, const char* format, ...) {
  char text[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  append(buffer, span_of(text));
}

uint64_t take_varint(Span* message) {
  uint64_t value = 0;
  for (int shift = 0; message->size; shift += 7) {
    uint8_t byte = (uint8_t)*message->data++;
    message->size--;
    value |= (uint64_t)(byte & 127) << shift;
    if (byte < 128) break;
  }
  return value;
}

/* A field of a fixed width is given as bytes. */
bool next_field(Span* message, Field* field) {
  if (!message->size) return false;
  uint64_t tag = take_varint(message);
  uint64_t type = tag & 7;
  uint64_t value = type == WIRE_FIXED64 ? 8 : type == WIRE_FIXED32 ? 4 : take_varint(message);
  *field = (Field){.number = (int)(tag >> 3), .value = value};
  if (type != WIRE_VARINT) {
    field->bytes = (Span){message->data, field->value};
    message->data += field->value;
    message->size -= field->value;
  }
  return true;
}

Field find_field(Span message, int number) {
  for (Field field; next_field(&message, &field);) {
    if (field.number == number) return field;
  }
  return (Field){0};
}

static void append_varint(Buffer* message, uint64_t value) {
  do {
    char byte = (char)((value & 127) | (value > 127 ? 128 : 0));
    append(message, (Span){&byte, 1});
    value >>= 7;
  } while (value);
}

void append_varint_field(Buffer* message, int number, uint64_t value) {
  append_varint(message, (uint64_t)number << 3 | WIRE_VARINT);
  append_varint(message, value);
}

void append_bytes_field(Buffer* message, int number, Span bytes) {
  append_varint(message, (uint64_t)number << 3 | WIRE_BYTES);
  append_varint(message, bytes.size);
  append(message, bytes);
}

void enclose(Buffer* message, int number) {
  Buffer outer = {0};
  append_bytes_field(&outer, number, span_of_buffer(message));
  free(message->data);
  *message = outer;
}
