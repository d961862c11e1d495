// Clocks, and the pause between two looks at a contended variable.
#pragma once

#include <stdint.h>
#include <time.h>

#define GC_MICROSECOND UINT64_C(1000)
#define GC_MILLISECOND (1000 * GC_MICROSECOND)
#define GC_SECOND (1000 * GC_MILLISECOND)
#define GC_NEVER UINT64_MAX

static inline uint64_t gc_clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * GC_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t gc_now_ns(void) {
    return gc_clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t gc_thread_cpu_ns(void) {
    return gc_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline void gc_spin_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __builtin_arm_yield();
#endif
}
