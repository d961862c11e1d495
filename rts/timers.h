// The pending timers of all actors. They belong to no worker, so a long step holds none up: busy
// workers fire them between slices, and the watch does when nobody else has.
#pragma once

#include "rts/message.h"
#include "rts/worker.h"

// Adds a list of messages, each due at its baseline.
void rts_timers_add(struct rts_message *list);

// GC_NEVER if no timer is pending. Any thread.
uint64_t rts_timers_next_deadline(void);

// Delivers some of the timers that are due. `worker` is the calling thread's, or NULL.
void rts_timers_fire(struct rts_worker *worker, uint64_t now_ns);

// Fills in the timers' counts. Any thread.
void rts_timers_read(struct rts_stats *stats);
