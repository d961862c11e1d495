// Counts what both workers and other threads do.
#pragma once

#include "rts/base.h"

// The share of the threads that are not workers; the workers have members of the same names.
extern struct rts_outside_tally {
    _Atomic uint64_t actors_created;
    _Atomic uint64_t messages_delivered;
} rts_outside_tally;

// `worker` is the calling thread's, or NULL.
#define RTS_TALLY(worker, counter, amount)                                                         \
    (RTS_LIKELY(worker) ? rts_count(&(worker)->counter, amount)                                    \
                        : (void)atomic_fetch_add(&rts_outside_tally.counter, amount))
