// Puts idle workers to sleep in their event loops without losing a wake-up, and keeps no more of
// them awake than there is use for. test/rts/parking.pml is a model of this protocol.
//
// A producer fills an inbox, then looks for a sleeper. A worker marks itself asleep, leaves the
// counts, then looks at the inboxes. All of that is sequentially consistent, so one sees the other.
// A producer wakes nobody while a worker searches or enough are awake. That is safe because the
// counts are never too high: each worker in them has yet to look at the shared inbox.
//
// Work in a worker's own deque needs no such care, since that worker is awake. A wake-up there only
// adds parallelism, and the watch makes up for one that was skipped.
#pragma once

#include "rts/worker.h"

// `futility` rises with each wake-up or steal that brought next to no work, and falls with each
// that paid. At this level the work is too fine to be worth moving: offers are ignored, and only
// workers that the watch wakes try to steal.
#define RTS_MOST_FUTILITY 8

// These leave out worker 0.
extern struct rts_parking {
    _Atomic int awake;
    _Atomic int searching; // Awake, with no work of their own.
    _Atomic int limit;     // How many to keep awake. Written by the watch.
    _Atomic int futility;  // A hint: updates may be lost.
} rts_parking;

// Wakes a worker to search for work, unless one searches or enough are awake. Any thread.
void rts_wake_searcher(void);

// Wakes this worker if it sleeps. Any thread.
void rts_wake(struct rts_worker *worker);

static inline bool rts_sharing_pays(void) {
    return rts_peek(&rts_parking.futility) < RTS_MOST_FUTILITY;
}

// Moves `futility` one step.
void rts_judge_sharing(bool paid);

// Says that the calling worker has queued more than it can run at once.
static inline void rts_offer_work(void) {
    if (rts_peek(&rts_parking.awake) < rts_peek(&rts_parking.limit) && rts_sharing_pays())
        rts_wake_searcher();
}

// Whether too many are awake, and this one should go. The lowest numbers stay.
static inline bool rts_is_surplus(const struct rts_worker *worker) {
    int limit = rts_peek(&rts_parking.limit);
    return worker->id > limit && rts_peek(&rts_parking.awake) > limit;
}

// Counts the calling worker as awake, when its thread starts.
void rts_parking_join(void);

void rts_parking_set_limit(int limit);

// Counts the worker as searching, or no longer.
void rts_parking_set_searching(struct rts_worker *worker, bool searching);

// Sleeps until there may be work or I/O. The worker's own queues must be empty.
void rts_park(struct rts_worker *worker);
