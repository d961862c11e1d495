// The process's CPU time, hardware counters and peak memory, under the names that Acton uses.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Totals for all threads. A counter's `_enabled` and `_running` are times in nanoseconds, which
// differ if the kernel has multiplexed it with other counters.
struct rts_perf_sample {
    bool cpu_available; // Whether the next two are valid.
    uint64_t user_ns;
    uint64_t system_ns;

    bool hardware_available; // Whether the rest is valid.
    uint64_t cycles, cycles_enabled, cycles_running;
    uint64_t instructions, instructions_enabled, instructions_running;
};

// Opens the hardware counters if `enabled`. Threads that already exist are not counted.
void rts_perf_init(bool enabled);

// Any thread may call the rest.
void rts_perf_read(struct rts_perf_sample *sample);

// Stores the peak resident size in `bytes`, or returns false if that is unknown.
bool rts_perf_peak_rss(uint64_t *bytes);

// Static strings: the system interface, what the counters include, and "available" or the reason
// why they are not.
const char *rts_perf_backend(void);
const char *rts_perf_scope(void);
const char *rts_perf_status(void);
