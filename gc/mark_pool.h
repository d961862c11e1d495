// Shares marking between threads: a ring of entries that grows when it is full, and helper threads
// that take from it. Whoever drains the pool is its leader; there is one at a time.
#pragma once

#include "gc/marker.h"

#define GC_MOST_MARKERS 16

// Takes the most markers that a phase may have, the leader included.
void gc_pool_init(unsigned markers);

// Forgets the helpers, in the child of a fork.
void gc_pool_after_fork(void);

unsigned gc_pool_markers(void);

// Starts helpers until `markers` can take part, and returns how many can.
// Not while the world is stopped: a stopped thread may hold the C library's locks.
unsigned gc_pool_start_helpers(unsigned markers);

void gc_pool_add(const mse *entries, size_t count);

// Makes room for a slice on the marker's stack.
void gc_pool_spill(struct gc_marker *marker);

// Moves all of the marker's entries and counts to the pool.
void gc_pool_hand_over(struct gc_marker *marker);

struct gc_drain {
    unsigned markers;
    bool assisted;        // Whether gc_pool_assist() may be called meanwhile.
    uint64_t deadline_ns; // Or GC_NEVER.
};

// Marks until no work is left anywhere (true), or until the deadline or an interruption.
bool gc_pool_drain(struct gc_marker *leader, struct gc_drain drain);

// Helps with the drain in progress, if any, for about `bytes` and no longer than the deadline.
void gc_pool_assist(struct gc_marker *marker, uint64_t bytes, uint64_t deadline_ns);

// While set, drains end after their current slices. Any thread.
void gc_pool_set_interrupted(bool interrupted);

// Drops all entries and counts, and gives back the pages of a ring that was used deeply.
// No drain may be in progress.
void gc_pool_reset(void);

// What has been marked since the reset. Any thread; it lags while a drain is in progress.
struct gc_marked_bytes gc_pool_marked(void);

// The CPU time of all helpers so far. Any thread.
uint64_t gc_pool_helper_cpu_ns(void);

// What the ring saw since the reset, for the log.
struct gc_pool_traffic {
    size_t claims;
    size_t claimed_entries;
    size_t deepest;
};
struct gc_pool_traffic gc_pool_traffic(void);
