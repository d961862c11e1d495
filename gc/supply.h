// Keeps each thread's runs of free objects filled from blocks that it holds alone.
#pragma once

#include "gc/thread.h"

// A held block's marks, as they were when it was taken; once it is in use, its walk's edges.
static inline uint64_t *gc_supply_marks(hdr *header) {
    return (uint64_t *)header->hb_marks;
}

// The next free objects in the block in use; false if it has no more.
static inline bool gc_supply_next_run(struct gc_supply *supply, struct gc_run *run) {
    hdr *header = atomic_load_explicit(&supply->blocks, memory_order_relaxed);
    struct gc_span hole;
    if (header == NULL || !gc_run_walk_next(&supply->walk, gc_supply_marks(header), &hole))
        return false;
    *run = (struct gc_run){hole.start - hole.end, -(uintptr_t)header->hb_block - hole.end};
    return true;
}

// Moves the calling thread on to another block. False if this object is better taken from BDWGC's
// shared lists: explicitly freed ones wait there, or memory is short.
bool gc_supply_next_block(struct gc_thread *thread, enum gc_kind kind, size_t granules);

// Keeps the coming sweep away from the blocks that threads hold, and returns their unused bytes.
// At the end of marking, while the world is stopped.
uint64_t gc_supply_exempt_from_sweep(void);

// Dirties the cards of the blocks that threads hold. The world must be stopped.
void gc_supply_dirty_held_blocks(void);
