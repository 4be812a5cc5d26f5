#include "ledger.h"

#include <pthread.h>
#include <stdlib.h>

struct Ledger {
  Buffer name;
  _Atomic int64_t counters[COUNTER_COUNT];
  Buffer journal;
  Ledger* next;
};

static const char* const counter_names[COUNTER_COUNT] = {
    [LIVE_HANDLES] = "live_handles",
    [LIVE_STREAMS] = "live_streams",
    [LIVE_SCHEMAS] = "live_schemas",
    [LIVE_BATCHES] = "live_batches",
    [DOUBLE_RELEASES] = "double_releases",
    [OVERLAPPING_CALLS] = "overlapping_calls",
    [CLOSES_BEFORE_RELEASE] = "closes_before_release",
    [BAD_ARGUMENTS] = "bad_arguments",
    [BATCHES_SENT] = "batches_sent",
    [BATCHES_RECEIVED] = "batches_received",
    [ROWS_RECEIVED] = "rows_received",
    [PEAK_BATCHES] = "peak_batches",
    [PEAK_STREAMS] = "peak_streams",
    [WAITING_CALLS] = "waiting_calls",
    [INTERRUPTS_SEEN] = "interrupts_seen",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Ledger* ledgers;

Ledger* ledger_named(Span name) {
  if (!name.data) name = span_of("");
  pthread_mutex_lock(&lock);
  Ledger* ledger = ledgers;
  while (ledger && !span_is(name, ledger->name.data)) ledger = ledger->next;
  if (!ledger) {
    ledger = calloc(1, sizeof *ledger);
    append(&ledger->name, name);
    ledger->next = ledgers;
    ledgers = ledger;
  }
  pthread_mutex_unlock(&lock);
  return ledger;
}

int64_t count(Ledger* ledger, Counter counter, int64_t change) {
  return atomic_fetch_add(&ledger->counters[counter], change) + change;
}

void count_live(Ledger* ledger, Counter live, Counter peak) {
  int64_t now = count(ledger, live, 1);
  int64_t highest = ledger->counters[peak];
  while (now > highest && !atomic_compare_exchange_weak(&ledger->counters[peak], &highest, now)) {
  }
}

int64_t counter_value(Ledger* ledger, Counter counter) { return ledger->counters[counter]; }

void record(Ledger* ledger, const char* event, Span detail) {
  if (!ledger->name.size) return;
  pthread_mutex_lock(&lock);
  append_format(&ledger->journal, "%s ", event);
  append_hex(&ledger->journal, detail);
  append(&ledger->journal, span_of("\n"));
  pthread_mutex_unlock(&lock);
}

void append_report(Buffer* report, Ledger* ledger) {
  for (int counter = 0; counter < COUNTER_COUNT; counter++) {
    append_format(report, "%s %lld\n", counter_names[counter], (long long)ledger->counters[counter]);
  }
  pthread_mutex_lock(&lock);
  append(report, span_of_buffer(&ledger->journal));
  pthread_mutex_unlock(&lock);
}
