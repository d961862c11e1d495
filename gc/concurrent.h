// Concurrent cycles: a background thread marks while the program runs. Incremental mode uses them
// always, and generational mode for a collection that would miss its pause target.
#pragma once

#include "gc/bdwgc.h"
#include "gc/cycle_record.h"

// Under the allocator's lock.
void gc_concurrent_init(void);
// Whether a concurrent cycle is in progress, or the next collection is to be one.
bool gc_concurrent_is_in_charge(void);
void gc_concurrent_set_trigger(void);
void gc_concurrent_request(enum gc_cycle_cause cause);
// Drops the cycle in progress, if any, to make way for a full collection.
void gc_concurrent_cancel(void);
// The allocator is out of blocks. True if that took a collection; otherwise the heap is to grow.
bool gc_concurrent_meet_shortage(uint64_t ceiling_bytes);
// The marking of a pause; true if it finished the cycle's. The world is stopped.
bool gc_concurrent_mark_in_pause(ptr_t cold_frame);
uint64_t gc_concurrent_pause_start_ns(void);

// Not under the lock.
void gc_concurrent_start_thread(void);
// Drops the cycle in progress, in the child of a fork.
void gc_concurrent_after_fork(void);
// The calling thread has just taken `bytes`: starts a cycle if one is due, or helps a late one.
void gc_concurrent_pace(uint64_t bytes);
