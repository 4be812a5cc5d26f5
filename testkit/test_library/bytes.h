/* Byte strings, and as much of the Protocol Buffers wire format as the library needs. */
#ifndef BYTES_H
#define BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed bytes. `data` is NULL when the thing is absent. */
typedef struct {
  const char* data;
  size_t size;
} Span;

/* Owned bytes that grow. Once written to, they are followed by a NUL. Start from {0}. */
typedef struct {
  char* data;
  size_t size;
  size_t capacity;
} Buffer;

Span span_of(const char* text);
Span span_of_buffer(const Buffer* buffer);
bool span_is(Span span, const char* text);
bool span_contains(Span span, const char* text);
int64_t span_to_number(Span span);

void append(Buffer* buffer, Span bytes);
void append_hex(Buffer* buffer, Span bytes);
void append_format(Buffer* buffer, const char* format, ...) __attribute__((format(printf, 2, 3)));

/* A field of a message: `value` holds a varint, and `bytes` a length-delimited value. */
typedef struct {
  int number;
  uint64_t value;
  Span bytes;
} Field;

uint64_t take_varint(Span* message);

/* Takes the first field off a message. Returns false at its end. */
bool next_field(Span* message, Field* field);
/* Returns the first field with this number, or one of zeros. */
Field find_field(Span message, int number);

void append_varint_field(Buffer* message, int number, uint64_t value);
void append_bytes_field(Buffer* message, int number, Span bytes);
/* Makes a message the only field of a new one, in place. */
void enclose(Buffer* message, int number);

#endif
