// Lets a thread stop for the collector by itself, which is much quicker than a signal.
#pragma once

#include <stdatomic.h>

// Set by the collecting thread while it wants the world stopped.
extern atomic_bool gc_stop_requested;

// Private: waits for the collector.
void gc_safepoint_wait(void);

// Any registered thread, at any point where it holds no lock that the collector takes.
static inline void gc_safepoint(void) {
    // Only a hint: a thread that misses it is stopped by a signal.
    if (__builtin_expect(atomic_load_explicit(&gc_stop_requested, memory_order_relaxed), 0))
        gc_safepoint_wait();
}
