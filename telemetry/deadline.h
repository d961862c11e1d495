// Deadlines are nanoseconds on the clock of gc_now_ns().
#pragma once

#include <limits.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"

// The timeout that makes poll() wait until a deadline, or for as long as it can.
static inline int telemetry_poll_ms(uint64_t deadline_ns) {
    return (int)gc_min(gc_divide_up(gc_excess(deadline_ns, gc_now_ns()), GC_MILLISECOND), INT_MAX);
}
