// A histogram of durations whose buckets are those of OTLP's exponential histograms and of
// Prometheus's native ones. Those count in seconds, so the bounds are powers of two of a second.
#pragma once

#include <stdint.h>

#define GC_HISTOGRAM_SCALE 3 // Eight buckets to each doubling, 9% apart.
#define GC_HISTOGRAM_PER_DOUBLING (1 << GC_HISTOGRAM_SCALE)
#define GC_HISTOGRAM_LOWEST_LOG2 (-24) // Bucket 0 holds all up to 2^-24 s, about 60 ns.
#define GC_HISTOGRAM_HIGHEST_LOG2 12   // The last bucket also holds all beyond 2^12 s.
#define GC_HISTOGRAM_BUCKETS                                                                       \
    ((GC_HISTOGRAM_HIGHEST_LOG2 - GC_HISTOGRAM_LOWEST_LOG2) * GC_HISTOGRAM_PER_DOUBLING + 1)

// Zeroed is empty. One thread at a time writes; any may read through gc_histogram_merge().
struct gc_histogram {
    uint64_t sum_ns;
    uint64_t max_ns;
    uint64_t buckets[GC_HISTOGRAM_BUCKETS]; // Each includes its upper bound.
};

void gc_histogram_add(struct gc_histogram *histogram, uint64_t duration_ns);

// Adds `part` to `total`. The writer of `part` may be running: its latest duration may then be in
// the buckets and not yet in the sum.
void gc_histogram_merge(struct gc_histogram *total, const struct gc_histogram *part);

uint64_t gc_histogram_count(const struct gc_histogram *histogram);

// The duration that `percent` of all do not exceed, rounded up to a bucket's bound but never past
// the maximum; 0 if there are none.
uint64_t gc_histogram_percentile_ns(const struct gc_histogram *histogram, double percent);

// The upper bound of a bucket.
double gc_histogram_bound_seconds(unsigned bucket);
