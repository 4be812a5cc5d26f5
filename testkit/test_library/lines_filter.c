/* The predicates of the lines source: a column against a literal, in the contract's compact JSON. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lines.h"

#define FUNCTION "{\"type\":\"function\",\"name\":\""
#define CHILDREN "\",\"children\":["
#define COLUMN "{\"type\":\"column\",\"name\":[\"%3[^\"]\"]}"
#define LITERAL "{\"type\":\"literal\",\"dataType\":\"%*[^\"]\",\"value\":%63[^}]}"

typedef struct {
  bool negated;
  char function[4], column[4], value[64];
} Comparison;

/* Leaves null literals, and strings with escapes, to the host. */
static bool parse(Span json, Comparison* out) {
  static const char negation[] = FUNCTION "NOT" CHILDREN;
  char text[512];
  snprintf(text, sizeof text, "%.*s", (int)json.size, json.data);
  out->negated = !strncmp(text, negation, strlen(negation));
  return sscanf(text + (out->negated ? strlen(negation) : 0),
                FUNCTION "%3[<=>]" CHILDREN COLUMN "," LITERAL, out->function, out->column,
                out->value) == 3 &&
         strcmp(out->value, "null") && !strchr(out->value, '\\') && strlen(out->value) < 63;
}

bool is_understood(Span json) { return parse(json, &(Comparison){0}); }

static int compare_strings(const Handle* handle, const char* left, const char* right) {
  while (*left && *left == *right) left++, right++;
  return has_fault(handle, "signed_bytes") ? (signed char)*left - (signed char)*right
                                           : (unsigned char)*left - (unsigned char)*right;
}

static int compare(const Handle* handle, Comparison* comparison, const Row* row) {
  if (comparison->column[0] == 'i') {
    int64_t value = strtoll(comparison->value, NULL, 10);
    return (row->id > value) - (row->id < value);
  }
  if (comparison->column[0] == 's') {
    comparison->value[strlen(comparison->value) - 1] = '\0';
    return compare_strings(handle, row->s, comparison->value + 1);
  }
  double value = strtod(comparison->value, NULL);
  if (row->d == value && has_fault(handle, "signed_zero")) {
    return !!signbit(value) - !!signbit(row->d);
  }
  return isnan(row->d) ? 1 : (row->d > value) - (row->d < value);
}

static bool is_pruned(const Handle* handle, const char* column) {
  Span names = span_of_buffer(&handle->prune_columns);
  for (Field name; next_field(&names, &name);) {
    if (span_is(name.bytes, column)) return false;
  }
  return handle->prune_columns.data;
}

bool matches(const Handle* handle, Span json, const Row* row) {
  Comparison comparison;
  if (!parse(json, &comparison)) return true;
  char column = comparison.column[0];
  bool null_safe = !strcmp(comparison.function, "<=>");
  if (has_fault(handle, "filter_after_pruning") && is_pruned(handle, comparison.column)) return true;
  if (column == 'd' ? !row->has_d : column == 's' && !row->has_s) {
    return has_fault(handle, "keeps_nulls") ||
           (null_safe && comparison.negated && !has_fault(handle, "null_is_unknown"));
  }
  if (column == 'd' && isnan(row->d) && has_fault(handle, "unordered_nan")) return false;
  int order = compare(handle, &comparison, row);
  const char* wanted = null_safe ? "=" : comparison.function;
  if (has_fault(handle, "open_bound") && !strcmp(wanted, "<=")) wanted = "<";
  return comparison.negated != (strchr(wanted, order < 0 ? '<' : order > 0 ? '>' : '=') != NULL);
}
