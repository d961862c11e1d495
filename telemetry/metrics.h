// A snapshot as metrics, in a form that every exporter can write.
#pragma once

#include "telemetry/schema.h"

enum metric_kind {
    METRIC_COUNTER,  // Only grows.
    METRIC_AMOUNT,   // Goes up and down, and adds up over programs.
    METRIC_GAUGE,    // A setting or a ratio, which does not add up.
    METRIC_HISTOGRAM // Of durations.
};

struct attribute {
    const char *key;
    const char *value;
};

struct metric_point {
    const struct attribute *attributes;
    size_t attribute_count;
    double value;
    const struct snapshot_histogram *histogram; // In place of the value, for that kind.
};

struct metric {
    const struct metric *next;
    enum metric_kind kind;
    const char *name; // As OpenTelemetry writes names and units.
    const char *unit;
    const char *help;
    struct metric_point *points;
    size_t point_count;
};

// The first of a list.
const struct metric *telemetry_metrics(struct arena *arena, const struct snapshot *snapshot);

// For receivers without exponential histograms: bounds at each doubling from about 1 us to 16 s.
// Each is also a bound of the finer buckets, so the counts are exact.
#define METRIC_BOUNDS 25
struct metric_buckets {
    double bounds[METRIC_BOUNDS];       // In seconds, inclusive.
    uint64_t counts[METRIC_BOUNDS + 1]; // Not cumulative; the last is for all beyond.
};
struct metric_buckets *telemetry_coarse_buckets(struct arena *arena,
                                                const struct snapshot_histogram *histogram);
