#include "script.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { DATA_SOURCE_OPTIONS = 2, ENTRY_KEY = 1, ENTRY_VALUE = 2 };

Span option(Span data_source, const char* key) {
  for (Field entry; next_field(&data_source, &entry);) {
    if (entry.number == DATA_SOURCE_OPTIONS &&
        span_is(find_field(entry.bytes, ENTRY_KEY).bytes, key)) {
      return find_field(entry.bytes, ENTRY_VALUE).bytes;
    }
  }
  return (Span){0};
}

int64_t number_option(Span data_source, const char* key, int64_t otherwise) {
  Span value = option(data_source, key);
  return value.data ? span_to_number(value) : otherwise;
}

void append_option(Buffer* data_source, const char* key, Span value) {
  Buffer entry = {0};
  append_bytes_field(&entry, ENTRY_KEY, span_of(key));
  append_bytes_field(&entry, ENTRY_VALUE, value);
  append_bytes_field(data_source, DATA_SOURCE_OPTIONS, span_of_buffer(&entry));
  free(entry.data);
}

Span take_word(Span* script) {
  size_t start = 0;
  while (start < script->size && isspace(script->data[start])) start++;
  size_t end = start;
  while (end < script->size && !isspace(script->data[end])) end++;
  if (start == end) return (Span){0};
  Span word = {script->data + start, end - start};
  script->data += end;
  script->size -= end;
  return word;
}

int64_t take_number(Span* script) { return span_to_number(take_word(script)); }

static int hex_digit(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

Buffer take_bytes(Span* script) {
  Span word = take_word(script);
  if (span_is(word, "-")) return (Buffer){0};
  if (word.size % 2 == 0 || word.data[0] != 'x') reject_word(word);
  size_t size = word.size / 2;
  Buffer bytes = {calloc(size + 1, 1), size, size + 1};
  for (size_t i = 0; i < size; i++) {
    bytes.data[i] = (char)(hex_digit(word.data[2 * i + 1]) << 4 | hex_digit(word.data[2 * i + 2]));
  }
  return bytes;
}

void reject_word(Span word) {
  fprintf(stderr, "test_library: unexpected word in a script: '%.*s'\n", (int)word.size, word.data);
  abort();
}
