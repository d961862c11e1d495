// The threads that allocate: what each holds, and how they are stopped.
#pragma once

#include "gc/bdwgc.h"
#include "gc/runs.h"

// The blocks from which one thread allocates objects of one size and kind.
struct gc_supply {
    // The block in use, then the rest, through hb_prev. Written by the owner; a collector reads it
    // while the owner is stopped, at any instruction.
    hdr *_Atomic blocks;
    struct gc_run_walk walk; // Over the first block's free objects.
    word refilled_in;        // The number of collections at the last refill.
    uint32_t refill_blocks;  // How many blocks that refill was allowed.
    uint32_t warmup_bytes;   // Allocated under the lock so far.
};

enum gc_thread_state {
    GC_THREAD_RUNNING,
    GC_THREAD_PARKED, // Away from the heap, with its registers on its stack.
    GC_THREAD_HELD,   // Parked, and may not leave until the collector says so.
};

struct gc_thread {
    struct gc_thread *next; // Under the allocator's lock, as is `previous`.
    struct gc_thread *previous;
    pthread_t id;

    // The thread moves between RUNNING and PARKED, a collector between PARKED and HELD.
    _Atomic enum gc_thread_state state;
    ptr_t parked_stack; // Written by the thread before it parks.
    // Set by a collector that waited for the thread in vain; cleared by the thread.
    atomic_bool needs_signal;

    // The thread's own.
    word checked_supplies_in;
    struct gc_marker *assist_marker;
    uint64_t next_assist_ns;
    struct gc_supply supplies[GC_LOCAL_KINDS][GC_LOCAL_GRANULES];
};

void gc_threads_init(void);

// Forgets the other threads, in the child of a fork.
void gc_threads_after_fork(void);

// The calling thread's record, if it has one yet.
extern _Thread_local struct gc_thread *gc_this_thread __attribute__((tls_model("initial-exec")));

// The calling thread's record, made on first use; NULL if BDWGC does not know the thread.
// Not under the allocator's lock.
struct gc_thread *gc_thread_self(void);

// The first of all records. Under the allocator's lock.
struct gc_thread *gc_threads(void);

// Takes the allocator's lock. A thread that has to wait for it counts as stopped.
static inline void gc_lock(void) {
    LOCK();
}

// The same, once no other thread is waiting: for background work that takes it again and again.
void gc_lock_last(void);

static inline void gc_unlock(void) {
    UNLOCK();
}

// The thread's marker, made on first use. By the thread itself.
struct gc_marker *gc_thread_marker(struct gc_thread *thread);

// Has the threads that wait awake for the end of this stop call `run`, again and again, until it is
// withdrawn. There may be no such thread. Withdrawing waits for the calls in progress.
void gc_threads_offer_job(void (*run)(struct gc_thread *thread, void *context), void *context);
void gc_threads_withdraw_job(void);

// How long the last stop took to take hold. Under the allocator's lock.
uint64_t gc_threads_time_to_stop_ns(void);
