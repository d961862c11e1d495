// Stock Acton's monitor: its statistics as JSON, and the socket protocol that actonmon speaks.
#pragma once

#include <stdint.h>

#include "telemetry/server.h"

// A worker's `sleeps`, then 13 counters of its steps and 13 of its bookkeeping, in stock's order.
#define MONITOR_COUNTERS 27
// Those, then 11 counters of queue waits, 2 of steals and 5 of balancing.
#define MONITOR_ALL_COUNTERS 45

struct monitor_worker {
    const char *state;
    uint64_t pinned_queue_length;
    uint64_t counters[MONITOR_ALL_COUNTERS];
};
struct monitor_worker telemetry_monitor_worker(int worker_id);

// Each adds to the object of its name. A build with a database sets them before rts_init().
struct yyjson_mut_doc;
struct yyjson_mut_val;
typedef void monitor_section(struct yyjson_mut_doc *json, struct yyjson_mut_val *object);
extern struct monitor_database {
    monitor_section *db_client, *actors, *nodes;
} telemetry_monitor_database;

// One line, without a line feed.
const char *telemetry_monitor_statistics(struct arena *arena);

server_protocol telemetry_answer_monitor;
