// What is due by the clock, not by allocation.
#include "gc/arithmetic.h"
#include "gc/cleanup_order.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/concurrent.h"
#include "gc/cycle.h"
#include "gc/mode.h"
#include "gc/sizing.h"
#include "gc/thread.h"

#define PERIOD_MS 1000
#define LIMIT_PERIOD_NS (2 * GC_SECOND)
#define CLEANUP_DELAY_NS (900 * GC_MILLISECOND)
#define QUIET_DELAY_NS (3 * GC_SECOND)
#define LONGEST_DELAY_NS (120 * GC_SECOND)
// A smaller heap has nothing worth giving back.
#define LARGE_HEAP_BYTES (32 * GC_MIB)

// How long the program has been allocating next to nothing.
static uint64_t measure_quiet_ns(uint64_t now_ns) {
    static uint64_t busy_ns;
    static uint64_t checked_bytes;
    static uint64_t checked_ns;
    uint64_t allocated_bytes = GC_bytes_allocd_before_gc + GC_bytes_allocd;
    // A trickle is a hundredth of the live data, and a refill or two, in each quiet delay.
    uint64_t trickle_bytes =
        gc_scale(gc_plan.live_bytes / 100 + GC_MIB,
                 gc_min(gc_excess(now_ns, checked_ns), QUIET_DELAY_NS), QUIET_DELAY_NS);
    if (allocated_bytes - checked_bytes > trickle_bytes)
        busy_ns = now_ns;
    checked_bytes = allocated_bytes;
    checked_ns = now_ns;
    return gc_excess(now_ns, busy_ns);
}

// A burst may have ended and left its data dead; that shows in nothing but a collection.
static bool may_have_dead_data(uint64_t since_collection_ns, uint64_t quiet_ns) {
    if (gc_min(gc_heap_mapped_bytes(), gc_plan.target_bytes) < LARGE_HEAP_BYTES)
        return false;
    const struct gc_cycle_record *last = &gc_cycle_totals.last;
    bool was_busy = last->cause != GC_CAUSE_TIMER || GC_bytes_allocd > last->live_bytes / 10;
    return (was_busy && gc_min(since_collection_ns, quiet_ns) >= QUIET_DELAY_NS) ||
           (GC_bytes_allocd > 0 && since_collection_ns >= LONGEST_DELAY_NS);
}

// Cleanups close files and sockets, which run out long before memory does. They get at most 1% of a
// CPU while the program allocates, and less and less once it has stopped and none turn up.
static bool may_have_cleanups(uint64_t since_collection_ns) {
    uint64_t backoff = GC_bytes_allocd > 0 ? 0 : gc_min(gc_cleanup_fruitless_collections(), 7);
    return gc_cleanup_any_registered() &&
           since_collection_ns >=
               gc_max(CLEANUP_DELAY_NS << backoff, 100 * gc_cycle_totals.last.cpu_ns);
}

// The heap cannot shrink to a lowered limit before its garbage is found.
static bool is_over_ceiling(void) {
    uint64_t ceiling_bytes = gc_sizing_policy().ceiling_bytes;
    return ceiling_bytes != 0 && gc_heap_mapped_bytes() > ceiling_bytes;
}

uint64_t gc_housekeep(void) {
    static _Atomic uint64_t limit_read_ns;
    uint64_t now_ns = gc_now_ns();
    struct gc_memory_limit limit = {0, NULL};
    if (now_ns - limit_read_ns >= LIMIT_PERIOD_NS - LIMIT_PERIOD_NS / 10) {
        limit_read_ns = now_ns;
        limit = gc_memory_limit_read();
    }

    gc_lock();
    bool limit_changed = limit.source != NULL && limit.bytes != gc_memory_limit.bytes;
    if (limit_changed)
        gc_sizing_set_limit(limit);
    uint64_t since_collection_ns = gc_excess(now_ns, gc_cycle_totals.last.end_ns);
    bool due = may_have_dead_data(since_collection_ns, measure_quiet_ns(now_ns)) ||
               may_have_cleanups(since_collection_ns) || (limit_changed && is_over_ceiling());
    if (due && !GC_disable_automatic_collection) {
        if (gc_mode_pause_target_ns() != 0)
            gc_concurrent_request(GC_CAUSE_TIMER);
        else
            gc_cycle_collect(GC_CAUSE_TIMER, false);
    }
    gc_unlock();
    gc_sizing_shrink_gently();
    return PERIOD_MS;
}
