// Starts and steers the collector. BDWGC's own API in <gc.h> works beside this one.
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

// Starts the collector, with the calling thread as its first. Further calls do nothing.
// A malformed GC_* variable ends the program with an error.
void gc_init(void);

// Starts a thread that may hold pointers into the heap. Results are those of pthread_create().
int gc_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                     void *argument);
int gc_thread_join(pthread_t thread);

// Calls `wait`, which must not touch the heap. Collections leave the thread asleep meanwhile.
void *gc_call_blocking(void *(*wait)(void *), void *argument);

// Collects the whole heap now, unless collection is disabled.
void gc_collect(void);

// As gc_collect(), and returns all free pages to the system.
void gc_collect_and_release(void);

// Does what is due by the clock: reads the memory limit again, collects for a quiet program and
// returns unused pages. Any registered thread; returns the milliseconds until the next call.
uint64_t gc_housekeep(void);

// Totals since gc_init().
struct gc_times {
    uint64_t total_ns;
    uint64_t mark_ns;
};
struct gc_times gc_get_times(void);

// The pause target in effect, or 0 if there is none.
uint64_t gc_get_pause_target_ns(void);

// Collects, then visits each live object. `visit` must not allocate in the collected heap.
// `scanned` is zero for an object that holds no pointers, whose contents may be anything.
void gc_visit_live_objects(void (*visit)(const void *object, size_t bytes, int scanned,
                                         void *context),
                           void *context);

// Sets a function that adds to the report when memory runs out; the program then exits.
void gc_set_out_of_memory(void (*report)(void));
