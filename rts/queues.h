// Where ready actors wait, and which one runs next. docs/scheduler.md gives the reasons.
//
// A worker's time is cut into slices. What its actors make ready during a slice is fresh and runs
// depth first, so a request and its reply stay in one cache and a tree of actors stays small. When
// the slice ends, what is left joins the back of the backlog. Three queues then take turns, slice
// by slice, to start new chains of work: pinned actors, events and the backlog.
#pragma once

#include "rts/worker.h"

// Actors for whichever worker comes first.
struct rts_shared_inbox {
    struct rts_inbox events;  // From threads that cannot run them.
    struct rts_inbox backlog; // From a worker that stands down; they must not hold up events.
};
extern struct rts_shared_inbox rts_shared_inbox;

static inline bool rts_shared_inbox_is_empty(void) {
    return rts_inbox_is_empty(&rts_shared_inbox.events) &&
           rts_inbox_is_empty(&rts_shared_inbox.backlog);
}

// Private: rts_ready() for an actor that has to go to another thread, or whose wait is timed.
void rts_ready_slowly(struct rts_worker *worker, struct rts_actor *actor);

static inline bool rts_may_run(const struct rts_worker *worker, const struct rts_actor *actor) {
    return actor->affinity == RTS_ANY_WORKER ? rts_worker_is_shared(worker)
                                             : actor->affinity == worker->id;
}

// Schedules an actor that is the caller's to schedule. `worker` is the calling thread's, or NULL;
// it keeps the actor private until its next rts_queues_next(), _share() or _gather().
static inline void rts_ready(struct rts_worker *worker, struct rts_actor *actor) {
    if (RTS_UNLIKELY(!worker || !worker->untimed_readies || !rts_may_run(worker, actor))) {
        rts_ready_slowly(worker, actor);
        return;
    }
    worker->untimed_readies--;
    GC_STORE(actor->next, worker->readied);
    worker->readied = actor;
}

// Records how long the actor waited, if that was being timed.
void rts_queues_end_timing(struct rts_worker *worker, struct rts_actor *actor);

// The rest is called on the worker.

// Queues the readied actors where other workers can take them. No step starts before this.
void rts_queues_share(struct rts_worker *worker);

// Private: rts_queues_next() unless exactly one actor was readied.
struct rts_actor *rts_queues_choose(struct rts_worker *worker, bool newest);

// The actor to run next, or NULL if the slice is over. Of the readied actors the first has
// precedence, or with `newest` the last.
static inline struct rts_actor *rts_queues_next(struct rts_worker *worker, bool newest) {
    struct rts_actor *actor = worker->readied;
    if (RTS_UNLIKELY(!actor || actor->next))
        return rts_queues_choose(worker, newest);
    worker->readied = NULL;
    return actor;
}

// Queues an actor that was running, behind all others, or sends it to the worker it is pinned to.
void rts_queues_put_back(struct rts_worker *worker, struct rts_actor *actor);

// Between slices: queues the actors readied by a poll as events, and empties the shared inbox.
void rts_queues_gather(struct rts_worker *worker);

void rts_queues_begin_slice(struct rts_worker *worker);

// At a checkpoint: whether the running chain has had its share.
bool rts_queues_should_preempt(struct rts_worker *worker);

// Gives all queued actors to other workers. False if there are none, or some are pinned.
bool rts_queues_hand_off(struct rts_worker *worker);

// Drops the references to actors that have left the queues.
void rts_queues_tidy(struct rts_worker *worker);

// Any thread.
static inline int64_t rts_queues_stealable(struct rts_worker *worker) {
    return rts_deque_length(&worker->events) + rts_deque_length(&worker->backlog);
}

static inline bool rts_queues_are_empty(struct rts_worker *worker) {
    return !worker->first_pinned && rts_inbox_is_empty(&worker->pinned_inbox) &&
           !rts_queues_stealable(worker);
}
