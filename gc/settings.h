// The collector's settings in effect: build options, overridden by the environment.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gc_settings {
    uint64_t heap_growth_divisor;
    uint64_t alloc_budget_percent;
    uint64_t memory_limit; // The explicit limit; 0 for none.
    uint64_t heap_ceiling_percent;
    uint64_t bytes_per_marker;
    uint64_t thread_local_refill_blocks;
    uint64_t no_thread_local_warmup;
    uint64_t realloc_no_free;

    // These have only an environment variable.
    uint64_t min_bytes_allocd; // 0 unless set.
    uint64_t full_frequency;
    uint64_t markers; // 0 unless set.
    uint64_t nprocs;  // 0 unless set.
    uint64_t enable_incremental;
    uint64_t pause_time_target;  // In milliseconds.
    uint64_t utilization_target; // In percent.
    uint64_t verify;

    // These have no variable of their own.
    uint64_t pause_target_ns; // 0 for none. Follows `pause_time_target` if that is set.
    bool prefers_minor;       // Generational mode, even with a pause target.
    int verify_exit_status;

    // Only checked here: BDWGC reads these variables again, and would ignore a malformed one.
    uint64_t initial_heap_size;
    uint64_t maximum_heap_size;
    uint64_t free_space_divisor;
};

// Written once, by gc_settings_load().
extern struct gc_settings gc_settings;

// If set before the collector starts, this applies a language's own options: after the build's, and
// before the GC_* variables.
extern void (*gc_settings_apply_language)(struct gc_settings *settings);

// Fills gc_settings. A malformed variable ends the program with an error that names it.
void gc_settings_load(void);
