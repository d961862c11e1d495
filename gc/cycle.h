// The course of a collection, and its record. All under the allocator's lock.
//
// BDWGC drives each one, and calls back for: beginning, marking (with the world stopped), its
// finalizers, starting the sweep, and ending.
#pragma once

#include "gc/bdwgc.h"
#include "gc/cycle_record.h"
#include "gc/history.h"

struct gc_cycle_totals {
    uint64_t cpu_ns;  // Of leaders and assisting threads.
    uint64_t time_ns; // From the start to the end of each collection.
    uint64_t mark_ns;
    uint64_t allocation_rate;
    struct gc_cycle_record last;
};
extern struct gc_cycle_totals gc_cycle_totals;

// The collection in progress, or else the last.
extern struct gc_cycle_record gc_cycle;

// Never NULL once the collector has started.
extern struct gc_history *gc_cycle_history;

void gc_cycle_init(void);

// Collects with the world stopped throughout. False if collection is disabled.
bool gc_cycle_collect(enum gc_cycle_cause cause, bool may_be_minor);

// For gc/concurrent.c, which runs the same steps with the program in between.
void gc_cycle_begin(enum gc_cycle_kind kind, enum gc_cycle_cause cause);
void gc_cycle_add_pause(uint64_t start_ns);
void gc_cycle_end_marking(void);

// Whether the last cycle left its cleanups and its sweep to be started later.
bool gc_cycle_is_sweep_deferred(void);
void gc_cycle_begin_deferred_sweep(void);
