/* What a data writer does with the stream that the host gives to Write. */
#ifndef INPUT_H
#define INPUT_H

#include "ledger.h"
#include "spark_datasource.h"

typedef struct Input Input;

Input* new_input(Ledger* ledger);
/* Sets the stream of the Write in progress, or NULL after it. A stream that was taken stays. */
void offer_stream(Input* input, struct ArrowArrayStream* stream);
/* Moves the stream out of the host's struct. */
void take_stream(Input* input);

/* Pulls up to `limit` batches, or all for -1. Returns the stream's status, and records a failure. */
int pull(Input* input, int64_t limit, bool keep);
/* Returns NULL past the last. */
const struct ArrowArray* kept_batch(const Input* input, size_t index);

/* Moves the columns out of the batches that are kept, and releases their parents. */
void move_children(Input* input);

/* Records what was kept as scripts, releases everything, and frees the input. */
void let_go(Input* input);

#endif
