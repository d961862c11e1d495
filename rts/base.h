// Small things that all of the scheduler uses: branch hints and relaxed atomics.
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "gc/arithmetic.h"
#include "gc/barrier.h"
#include "gc/clock.h"

#define RTS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RTS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// Two lines of 64 bytes, since processors fetch them in pairs.
#define RTS_CACHE_LINE 128

// For values that carry no other data with them. Atomics without a stated order are sequentially
// consistent, and the protocols that need that say so; none uses a fence, which ThreadSanitizer
// cannot follow.
#define rts_peek(object) atomic_load_explicit(object, memory_order_relaxed)
#define rts_poke(object, value) atomic_store_explicit(object, value, memory_order_relaxed)

// Adds to a counter that has one writer.
#define rts_count(counter, amount) rts_poke(counter, rts_peek(counter) + (amount))
