// The scheduler's statistics. Counts are exact and durations are sampled. Any thread may read them
// after rts_init(), whatever the workers are doing: reading takes no lock and stays off the heap.
#pragma once

#include <stdint.h>

#include "gc/histogram.h"

enum rts_activity { RTS_ABSENT, RTS_WORKING, RTS_SEARCHING, RTS_SLEEPING };

// Below 100 ns, below 1 us and so on by tens up to 100 s, and the rest.
#define RTS_DURATION_BUCKETS 11

// Each sample stands for the steps around it, so the buckets add up to the number of steps.
struct rts_durations {
    uint64_t sum_ns;
    uint64_t buckets[RTS_DURATION_BUCKETS];
};

// Below 1 us, below 10 us and so on by tens up to 1 s, and the rest.
#define RTS_WAIT_BUCKETS 8

// The times from ready to running that were sampled, one turn in 251. They are not scaled up.
struct rts_waits {
    uint64_t count; // The sum of the buckets.
    uint64_t sum_ns;
    uint64_t max_ns;
    uint64_t buckets[RTS_WAIT_BUCKETS];
};

// Steals that took at least one actor.
struct rts_steals {
    uint64_t count;
    uint64_t actor_count;
};

struct rts_worker_stats {
    enum rts_activity activity;
    uint64_t steps;                   // Started, so a running one counts.
    uint64_t steals;                  // Actors taken from other workers.
    uint64_t sleeps;                  // Times that it blocked for want of work.
    uint64_t busy_ns;                 // Neither searching nor asleep, up to this moment.
    uint64_t queued_actors;           // Ready to run here or to be stolen.
    uint64_t queued_pinned_actors;    // Ready to run here only.
    struct rts_durations step_time;   // Stock Acton's conts_*.
    struct rts_durations bookkeeping; // From one step to the next; stock Acton's bkeep_*.
    struct rts_waits waits;
    struct rts_steals search_steals;  // While it had no work.
    struct rts_steals balance_steals; // From a worker in a long step; see rts_steal_stranded().
    uint64_t balance_empty_count;     // Such attempts that found no actor queued.
    uint64_t balance_lost_count;      // Such attempts whose actors another worker took first.
};

// Mailboxes are watched from this length on.
#define RTS_LONG_MAILBOX 32

struct rts_stats {
    uint64_t actors_created;
    uint64_t messages_delivered; // Put in a mailbox; timers count when they fire.
    uint64_t mailbox_backlog;    // Delivered and not yet ended.
    uint64_t longest_mailbox;    // 0 unless one is long.
    int64_t longest_mailbox_actor_id;
    const char *longest_mailbox_class; // Static; NULL unless a mailbox is long.
    uint64_t timers_pending;
    uint64_t timers_fired;
    uint64_t unhandled_exceptions;
    struct gc_histogram scheduling_delay; // From ready to running, for one turn in 251.
};

// For a worker from 0 to rts_worker_count().
struct rts_worker_stats rts_get_worker_stats(int worker_id);

void rts_get_stats(struct rts_stats *stats);
