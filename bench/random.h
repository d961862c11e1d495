// A seeded generator that the C and Go workloads have in common.
#pragma once

#include <stdint.h>

// The upper half of Knuth's MMIX generator, scaled to below `bound`, which is at most 2^32.
static inline uint64_t bench_random_below(uint64_t *state, uint64_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 32) * bound >> 32;
}
