// The workers' side of rts_pause_begin().
#pragma once

#include "rts/worker.h"

// The worker that has asked for a pause, or NULL. Written under the pause's lock.
extern struct rts_worker *_Atomic rts_pause_owner;

static inline bool rts_pause_is_wanted(const struct rts_worker *worker) {
    struct rts_worker *owner = atomic_load(&rts_pause_owner);
    return owner && owner != worker;
}

// Between slices: waits for as long as another worker has a pause.
void rts_pause_wait(struct rts_worker *worker);
