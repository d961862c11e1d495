// How a worker without work finds some.
#pragma once

#include "rts/worker.h"

// Steals, or spins for a short while until work turns up. False if the worker should sleep.
bool rts_search(struct rts_worker *worker);

// Before the worker runs what it has found.
void rts_search_end(struct rts_worker *worker);

// After a slice: notes whether the steal that led to it, if any, was worth it.
void rts_steal_judge(struct rts_worker *worker);

// Another worker that has actors to steal, or NULL.
struct rts_worker *rts_find_victim(struct rts_worker *thief);

// Asks the busy workers to steal from one that is held up in a step. Any thread.
void rts_report_stranded(struct rts_worker *victim);

// Does so, if asked.
void rts_steal_stranded(struct rts_worker *thief);
