// Counts a worker's steps, and keeps its time without reading the clock at each of them.
//
// Before a step the worker compares its count with `checkpoint_at`. That one test stands for all
// that is rare: reading the clock, ending a slice, exit, a pause and a changed affinity. The stride
// between checkpoints follows the length of the steps, and any thread can bring the next forward.
#pragma once

#include <stdbool.h>

#include "rts/base.h"
#include "rts/stats.h"

struct rts_duration_counters {
    _Atomic uint64_t sum_ns;
    _Atomic uint64_t buckets[RTS_DURATION_BUCKETS];
    _Atomic uint64_t sample_ns; // Stands for the steps up to the next sample.
};

// Written by the worker, except where it says otherwise. Any thread may read what is atomic.
struct rts_meter {
    _Atomic uint64_t steps;
    _Atomic uint64_t checkpoint_at; // Others may lower it to 0.
    uint64_t stride;
    uint64_t now_ns;        // As of the last rts_meter_update().
    uint64_t counted_steps; // Those that are in the buckets.
    uint64_t next_sample_ns;
    uint64_t sampled_step_end_ns; // Not zero while the bookkeeping after that step is being timed.

    _Atomic enum rts_activity activity;
    // Twice the busy time; while working, twice what to add to the clock to get it, plus one.
    _Atomic int64_t busy;
    struct rts_duration_counters step_time;
    struct rts_duration_counters bookkeeping;
};

// Set by --rts-debug, before the workers start: a checkpoint comes before every step, and logs it.
extern bool rts_trace_steps;

// Measures what reading the clock costs.
void rts_meters_init(void);

static inline bool rts_meter_is_due(struct rts_meter *meter) {
    return rts_peek(&meter->steps) >= rts_peek(&meter->checkpoint_at);
}

// Any thread: asks for a checkpoint before the next step. Set the reason first. Sequentially
// consistent with rts_meter_arm(): this store comes last, or the worker sees the reason.
static inline void rts_meter_interrupt(struct rts_meter *meter) {
    atomic_store(&meter->checkpoint_at, 0);
}

// Sets the next checkpoint. Look for the reasons of an interruption after this.
static inline void rts_meter_arm(struct rts_meter *meter) {
    atomic_store(&meter->checkpoint_at, rts_peek(&meter->steps) + meter->stride);
}

// Reads the clock, and accounts for the steps since the last call.
void rts_meter_update(struct rts_meter *meter);

// Updates the meter and changes what the time goes to.
void rts_meter_switch(struct rts_meter *meter, enum rts_activity activity);

// After rts_meter_update(): whether to time the next step.
bool rts_meter_wants_sample(struct rts_meter *meter);

// After the step that began at `start_ns`. Also times the bookkeeping up to the next one.
void rts_meter_end_sample(struct rts_meter *meter, uint64_t start_ns);

// Any thread: fills in the activity, the steps and the times.
void rts_meter_read(struct rts_meter *meter, struct rts_worker_stats *stats);
