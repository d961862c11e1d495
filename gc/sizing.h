// Applies the pacer to the real heap: collects, grows it or shrinks it. Under the allocator's lock.
#pragma once

#include "gc/memory_limit.h"
#include "gc/pacer.h"

// The plan in force.
extern struct gc_plan gc_plan;

struct gc_pacer_policy gc_sizing_policy(void);

// Plans for a new limit, or a new mode, with the survivors of the last collection.
void gc_sizing_set_limit(struct gc_memory_limit limit);

void gc_sizing_after_collection(struct gc_survivors survivors);

// What counts against the budget.
uint64_t gc_sizing_allocated_bytes(void);

// Called before an empty block is taken. Collects instead, and says so, if the budget is spent and
// the heap is fragmented. One busy size would otherwise leave survivors in every empty block, and
// the next size to need one would grow the heap again, cycle after cycle.
bool gc_sizing_spare_empty_blocks(void);

// How many bytes the heap should give back now. The caller does so, with gc_sizing_shrink().
uint64_t gc_sizing_excess_bytes(void);

// Gives back free blocks, up to `bytes`, and returns how much.
uint64_t gc_sizing_shrink(uint64_t bytes);

// Gives back the excess in slices, with the lock released in between. Not under the lock.
void gc_sizing_shrink_gently(void);
