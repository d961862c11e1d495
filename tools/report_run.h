// One run of a program, gathered from a telemetry file.
#pragma once

#include "telemetry/recording.h"

struct sample {
    double seconds; // Since the program started.
    double value;
};

struct series {
    struct sample *samples;
    size_t count;
    size_t room;
};

enum series_name {
    // From each snapshot.
    SERIES_RSS,
    SERIES_COMMITTED,
    SERIES_TARGET,
    SERIES_BACKLOG,
    SERIES_UTILIZATION_1_MS,
    SERIES_UTILIZATION_10_MS,
    SERIES_UTILIZATION_100_MS,
    // From each snapshot and the one before.
    SERIES_ALLOCATION_RATE,
    SERIES_GC_SHARE,
    SERIES_WORKERS_BUSY,
    // From each cycle.
    SERIES_LIVE,
    SERIES_PAUSE,
    SERIES_NAMES
};

struct run {
    size_t number; // From 1; 0 if the file has no such run.
    size_t runs_in_file;
    size_t snapshots;
    const struct snapshot *last;
    struct series series[SERIES_NAMES];
    struct arena arena; // Holds `last`.
};

// Reads the file to its end, keeps the run with this number or else the last for 0, and returns
// how the file ended. `run` starts zeroed.
enum recording_status run_load(struct run *run, struct recording *recording, size_t number);

void run_free(struct run *run);

// The highest value, or 0.
double series_peak(const struct series *series);

// The count under this name, or 0.
uint64_t tally_of(struct snapshot_tally *const *tallies, size_t count, const char *name);

// The mean time that a worker has been busy. Worker 0 counts only if it is alone.
double mean_busy_ns(const struct snapshot_scheduler *scheduler);
