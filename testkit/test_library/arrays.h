/*
 * Builds Arrow C structs from scripts, field by field and with no checks.
 *
 * The root owns the memory of the whole tree, so a host must not move a child out of it.
 */
#ifndef ARRAYS_H
#define ARRAYS_H

#include "ledger.h"
#include "spark_datasource.h"

/* Which top-level columns to send, by position. */
typedef struct {
  bool pruned;
  int64_t count;
  int64_t* columns;
} Projection;

/* Looks up the names of a PruneColumns message in the script of a schema. */
Projection projection_of(Span prune_columns, Span schema_script, Ledger* ledger);

void take_schema(Span* script, const Projection* projection, Ledger* ledger,
                 struct ArrowSchema* out);
void take_array(Span* script, const Projection* projection, Ledger* ledger, struct ArrowArray* out);

/* Overwrites the memory behind the private data of a scripted array, unless it is released. */
void poison_array(void* private_data);

/* The release callback of an array whose memory belongs to its root. */
void release_child_array(struct ArrowArray* array);

#endif
