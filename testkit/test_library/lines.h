/*
 * A small source that works: it filters, streams, splits files and commits. The option `fault` turns it
 * on, and names the one thing that it gets wrong. README.md lists them.
 */
#ifndef LINES_H
#define LINES_H

#include "handle.h"

/* One line of a file, such as "7 -0.5 text". The word null stands for a null. */
typedef struct {
  int64_t id;
  bool has_d, has_s;
  double d;
  char s[64];
} Row;

bool is_lines(const Handle* handle);
bool has_fault(const Handle* handle, const char* fault);

/* Adds the options that script a new handle, and what its reply must say. */
void open_lines(Handle* handle, Span request, Field object, Buffer* reply);

/* Returns the reply to a call, or an empty buffer for the usual one. */
Buffer answer_lines(Handle* handle, Field call);

/* lines_filter.c */

/* Returns whether the source applies this predicate. */
bool is_understood(Span json);
bool matches(const Handle* handle, Span json, const Row* row);

/* lines_host.c */

bool is_for_host(const Handle* handle, const char* path);

/* These two script the failure of the handle's next step if the host fails a request. */
Buffer read_lines(Handle* handle, const char* path);
void upload_lines(Handle* handle, const char* location, Span lines, bool commits);

/* lines_sink.c */

/* Returns a file in the directory `path`. If `path` is a file or a location, it stands for the one named "rows". */
Buffer stored_file(const Handle* handle, const char* name);

/* Returns no bytes for a file that is not there. */
Buffer read_file(const char* path);

void open_sink(Handle* handle, Span request, Field object);
/* Runs before the script of a call, so that it can fail that call. */
void end_upload(Handle* handle, int call);
Buffer answer_sink(Handle* handle, Field call);

#endif
