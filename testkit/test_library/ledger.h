/* What the library has seen of one test: counters, and a journal of requests and events. */
#ifndef LEDGER_H
#define LEDGER_H

#include <stdatomic.h>

#include "bytes.h"

typedef enum {
  LIVE_HANDLES,
  LIVE_STREAMS,
  LIVE_SCHEMAS,
  LIVE_BATCHES,
  DOUBLE_RELEASES,
  OVERLAPPING_CALLS,
  CLOSES_BEFORE_RELEASE,
  BAD_ARGUMENTS,
  BATCHES_SENT,
  BATCHES_RECEIVED,
  ROWS_RECEIVED,
  PEAK_BATCHES,
  PEAK_STREAMS,
  WAITING_CALLS,
  INTERRUPTS_SEEN,
  COUNTER_COUNT
} Counter;

typedef struct Ledger Ledger;

/* Returns the ledger of this name, which lives until the process ends. */
Ledger* ledger_named(Span name);

/* Adds to a counter and returns its new value. */
int64_t count(Ledger* ledger, Counter counter, int64_t change);
/* Counts one more live object, and keeps the highest number that were live at once. */
void count_live(Ledger* ledger, Counter live, Counter peak);
int64_t counter_value(Ledger* ledger, Counter counter);

/* Adds a line to the journal. The ledger without a name keeps none. */
void record(Ledger* ledger, const char* event, Span detail);

/* Appends a line for each counter, and then the journal. */
void append_report(Buffer* report, Ledger* ledger);

#endif
