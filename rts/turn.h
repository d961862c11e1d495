// Runs actors: their steps, and what each step's result calls for.
#pragma once

#include "rts/worker.h"

// Where the current message stands while its actor is not running.
enum phase {
    PHASE_UNSTARTED,
    PHASE_PREEMPTED, // The actor's `argument` is that of the next step.
    PHASE_AWAITING,  // It is the future.
};

// Runs queued actors until the slice ends, the work runs out or the worker is interrupted.
void rts_run_slice(struct rts_worker *worker);
