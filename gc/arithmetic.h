// Small sums on byte counts and durations.
#pragma once

#include <stdint.h>

#define GC_KIB (UINT64_C(1) << 10)
#define GC_MIB (UINT64_C(1) << 20)

static inline uint64_t gc_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t gc_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

// How far `a` is above `b`, or 0.
static inline uint64_t gc_excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static inline uint64_t gc_divide_up(uint64_t value, uint64_t divisor) {
    return value / divisor + (value % divisor != 0);
}

// value * numerator / denominator, capped low enough that a few results can be added.
static inline uint64_t gc_scale(uint64_t value, uint64_t numerator, uint64_t denominator) {
    const uint64_t cap = UINT64_MAX >> 3;
    double scaled = (double)value * (double)numerator / (double)denominator;
    return scaled > (double)cap ? cap : (uint64_t)scaled;
}
