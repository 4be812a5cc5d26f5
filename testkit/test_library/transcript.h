/* Puts plain Arrow C structs in the journal, as the scripts that would send them again. */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include "ledger.h"
#include "spark_datasource.h"

void record_schema(Ledger* ledger, const char* event, const struct ArrowSchema* schema);
/* A buffer that is missing, or not aligned to 16 bytes, counts as a bad argument. */
void record_array(Ledger* ledger, const char* event, const struct ArrowSchema* schema,
                  const struct ArrowArray* array);

#endif
