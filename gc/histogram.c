// Finds a duration's bucket, and percentiles from the buckets.
#include "gc/histogram.h"

#include <string.h>

// 2^(k/8): the bounds within one doubling.
static const double steps[GC_HISTOGRAM_PER_DOUBLING] = {
    1.0,
    1.0905077326652577,
    1.189207115002721,
    1.2968395546510096,
    1.4142135623730951,
    1.5422108254079407,
    1.681792830507429,
    1.8340080864093424,
};

// The layout of a double. Going by it, not by frexp(), keeps libm out of the collector.
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023

static int floor_log2(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> MANTISSA_BITS) - EXPONENT_BIAS;
}

static double power_of_two(int exponent) {
    uint64_t bits = (uint64_t)(exponent + EXPONENT_BIAS) << MANTISSA_BITS;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static unsigned bucket_of(uint64_t duration_ns) {
    double seconds = (double)duration_ns / 1e9;
    int exponent = floor_log2(seconds);
    if (exponent < GC_HISTOGRAM_LOWEST_LOG2)
        return 0;
    if (exponent >= GC_HISTOGRAM_HIGHEST_LOG2)
        return GC_HISTOGRAM_BUCKETS - 1;
    double mantissa = seconds * power_of_two(-exponent);
    unsigned bucket = (unsigned)(exponent - GC_HISTOGRAM_LOWEST_LOG2) * GC_HISTOGRAM_PER_DOUBLING;
    for (unsigned step = 0; step < GC_HISTOGRAM_PER_DOUBLING; step++)
        bucket += mantissa > steps[step];
    return bucket;
}

double gc_histogram_bound_seconds(unsigned bucket) {
    int exponent = (int)(bucket / GC_HISTOGRAM_PER_DOUBLING) + GC_HISTOGRAM_LOWEST_LOG2;
    return power_of_two(exponent) * steps[bucket % GC_HISTOGRAM_PER_DOUBLING];
}

// With a single writer, a plain load and an untorn store suffice.
void gc_histogram_add(struct gc_histogram *histogram, uint64_t duration_ns) {
    uint64_t *bucket = &histogram->buckets[bucket_of(duration_ns)];
    __atomic_store_n(bucket, *bucket + 1, __ATOMIC_RELAXED);
    __atomic_store_n(&histogram->sum_ns, histogram->sum_ns + duration_ns, __ATOMIC_RELAXED);
    if (duration_ns > histogram->max_ns)
        __atomic_store_n(&histogram->max_ns, duration_ns, __ATOMIC_RELAXED);
}

void gc_histogram_merge(struct gc_histogram *total, const struct gc_histogram *part) {
    total->sum_ns += __atomic_load_n(&part->sum_ns, __ATOMIC_RELAXED);
    for (unsigned bucket = 0; bucket < GC_HISTOGRAM_BUCKETS; bucket++)
        total->buckets[bucket] += __atomic_load_n(&part->buckets[bucket], __ATOMIC_RELAXED);
    uint64_t max_ns = __atomic_load_n(&part->max_ns, __ATOMIC_RELAXED);
    if (max_ns > total->max_ns)
        total->max_ns = max_ns;
}

uint64_t gc_histogram_count(const struct gc_histogram *histogram) {
    uint64_t count = 0;
    for (unsigned bucket = 0; bucket < GC_HISTOGRAM_BUCKETS; bucket++)
        count += histogram->buckets[bucket];
    return count;
}

uint64_t gc_histogram_percentile_ns(const struct gc_histogram *histogram, double percent) {
    double rank = (double)gc_histogram_count(histogram) * percent / 100;
    uint64_t seen = 0;
    // The last bucket has no true bound, so the maximum stands for it.
    for (unsigned bucket = 0; bucket < GC_HISTOGRAM_BUCKETS - 1; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen > 0 && (double)seen >= rank) {
            uint64_t bound_ns = (uint64_t)(gc_histogram_bound_seconds(bucket) * 1e9);
            return bound_ns < histogram->max_ns ? bound_ns : histogram->max_ns;
        }
    }
    return histogram->max_ns;
}
