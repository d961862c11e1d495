// A lock-free stack on which any thread leaves actors. It is only ever taken whole, so an actor
// that comes back cannot be mistaken for its earlier self.
#pragma once

#include "acton_rts.h"
#include "rts/base.h"

// Zeroed is empty. All accesses are sequentially consistent, for the sake of rts/parking.h.
struct rts_inbox {
    struct rts_actor *_Atomic newest;
};

static inline struct rts_actor *rts_actors_reverse(struct rts_actor *actors) {
    struct rts_actor *reversed = NULL;
    while (actors) {
        struct rts_actor *next = actors->next;
        GC_STORE(actors->next, reversed);
        reversed = actors;
        actors = next;
    }
    return reversed;
}

static inline bool rts_inbox_is_empty(struct rts_inbox *inbox) {
    return !atomic_load(&inbox->newest);
}

static inline void rts_inbox_push(struct rts_inbox *inbox, struct rts_actor *actor) {
    struct rts_actor *newest = rts_peek(&inbox->newest);
    do
        GC_STORE(actor->next, newest);
    while (!atomic_compare_exchange_weak(&inbox->newest, &newest, actor));
}

// Returns all the actors, oldest first.
static inline struct rts_actor *rts_inbox_take(struct rts_inbox *inbox) {
    if (rts_inbox_is_empty(inbox))
        return NULL;
    return rts_actors_reverse(atomic_exchange(&inbox->newest, NULL));
}
