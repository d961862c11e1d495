// The hardware counters, which each system provides in its own way.
#pragma once

#include "rts/perf.h"

enum acton_counter_status {
    ACTON_COUNTERS_DISABLED,
    ACTON_COUNTERS_USER_AND_KERNEL,
    ACTON_COUNTERS_USER_ONLY,
    ACTON_COUNTERS_DENIED,
    ACTON_COUNTERS_UNSUPPORTED,
};

// Starts counting for the calling thread and for all threads that are created later.
enum acton_counter_status acton_open_counters(void);

// Fills the counters of `sample` and returns whether that succeeded. They must be open.
bool acton_read_counters(struct rts_perf_sample *sample);
