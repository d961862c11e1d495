// A worker's counters of queue waits and of steals. rts/stats.h says what each means. The worker is
// their only writer, and updates them once for each sampled wait or attempted steal, not per step.
#pragma once

#include "rts/base.h"
#include "rts/stats.h"

struct rts_steal_counters {
    _Atomic uint64_t count, actor_count;
};

struct rts_queue_counters {
    _Atomic uint64_t wait_sum_ns, wait_max_ns, wait_buckets[RTS_WAIT_BUCKETS];
    struct rts_steal_counters search_steals, balance_steals;
    _Atomic uint64_t balance_empty_count, balance_lost_count;
};

// On the worker.
void rts_count_wait(struct rts_queue_counters *counters, uint64_t wait_ns);

// Fills the members of `stats` that concern waits and steals. Any thread.
void rts_read_queue_counters(struct rts_queue_counters *counters, struct rts_worker_stats *stats);
