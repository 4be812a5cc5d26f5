/* The commands that reach the host's files. */
#ifndef FILES_H
#define FILES_H

#include "handle.h"

/* Keeps the HostFiles of an OpenRequest, if it has them. */
void take_host_files(Handle* handle, Span open_request);
/* Remembers the context of a handle that is closing, for `file_after_close`. */
void retire_host_files(const Handle* handle);
/* A sink that appends to a Buffer. */
void keep_reply(void* reply, const uint8_t* data, int64_t length);
/* Returns false if the word is none of these commands. */
bool run_file_command(Handle* handle, Span word, Span* script, Call* call);

#endif
