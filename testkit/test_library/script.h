/* Reads options, and the words of the scripts that they hold. README.md has the grammar. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include "bytes.h"

/* Returns the value of an option in a DataSource message. */
Span option(Span data_source, const char* key);
int64_t number_option(Span data_source, const char* key, int64_t otherwise);
/* Adds an option to a DataSource message. An earlier one with the same key wins. */
void append_option(Buffer* data_source, const char* key, Span value);

/* Each of these takes one word off the front of a script. */

/* Returns an empty span at the script's end. */
Span take_word(Span* script);
int64_t take_number(Span* script);
/* Decodes `x` and hex digits. For `-`, returns a buffer whose data is NULL. */
Buffer take_bytes(Span* script);

/* Ends the process. A mistake in a script must never pass for the failure that a test expects. */
_Noreturn void reject_word(Span word);

#endif
