/* The sources that need no script: pre-built batches for benchmarks, and the report of a ledger. */
#ifndef BUILTIN_H
#define BUILTIN_H

#include "ledger.h"
#include "spark_datasource.h"

typedef struct Shape Shape;

/* Returns NULL for an unknown name. A shape's batch is built once, and lives as long as the process. */
const Shape* shape_named(Span name);
void send_shape(const Shape* shape, Ledger* ledger, struct ArrowArray* out);

/* These add the options that script a built-in source to its DataSource message. */
void script_shape(const Shape* shape, Buffer* data_source);
void script_report(Ledger* ledger, Buffer* data_source);
void script_lines_schema(Buffer* data_source);

/* Returns the columns of the lines source as an InferSchemaReply. */
Buffer lines_schema_reply(void);

#endif
