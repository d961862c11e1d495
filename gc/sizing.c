// Applies the pacer to the real heap.
#include "gc/sizing.h"

#include <inttypes.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/concurrent.h"
#include "gc/cycle.h"
#include "gc/failure.h"
#include "gc/mode.h"
#include "gc/release.h"
#include "gc/settings.h"
#include "gc/sweep.h"
#include "gc/thread.h"

// The kernel frees this much in about 0.1 ms.
#define SHRINK_SLICE_BYTES (2 * GC_MIB)

struct gc_plan gc_plan;

static struct gc_survivors last_survivors;
static bool has_grown;
static bool is_fragmented; // The heap outgrew its target for want of one empty block.
static struct gc_shrinker shrinker;

struct gc_pacer_policy gc_sizing_policy(void) {
    return (struct gc_pacer_policy){
        .budget_percent = gc_settings.alloc_budget_percent,
        .ceiling_bytes = gc_scale(gc_memory_limit.bytes, gc_settings.heap_ceiling_percent, 100),
        // BDWGC's own default is 1, so more than that is a call of GC_set_min_bytes_allocd().
        .min_budget_bytes = GC_get_min_bytes_allocd() > 1 ? GC_get_min_bytes_allocd()
                                                          : gc_settings.min_bytes_allocd,
        .free_space_divisor = GC_free_space_divisor,
        .growth_divisor = gc_settings.heap_growth_divisor,
        .tracks_writes = gc_mode != GC_MODE_ORDINARY,
    };
}

static void make_plan(void) {
    struct gc_pacer_policy policy = gc_sizing_policy();
    gc_plan = gc_pacer_plan(&policy, last_survivors);
    gc_concurrent_set_trigger();

    static bool warned;
    if (gc_plan.rule == GC_BUDGET_FLOOR && !warned) {
        warned = true;
        gc_warn("Live data (%" PRIu64 " MiB) is near the memory limit (%" PRIu64
                " MiB, from %s). The collector now runs often, and the heap may outgrow the limit.",
                gc_plan.live_bytes / GC_MIB, gc_memory_limit.bytes / GC_MIB,
                gc_memory_limit.source);
    }
}

void gc_sizing_set_limit(struct gc_memory_limit limit) {
    if (limit.bytes != gc_memory_limit.bytes) {
        GC_COND_LOG_PRINTF("Memory limit: %" PRIu64 " bytes, from %s\n", limit.bytes, limit.source);
    }
    gc_memory_limit = limit;
    make_plan();
}

void gc_sizing_after_collection(struct gc_survivors survivors) {
    last_survivors = survivors;
    has_grown = false;
    make_plan();
    is_fragmented &= gc_heap_mapped_bytes() > gc_plan.target_bytes;
    GC_COND_LOG_PRINTF("Allocation budget: %" PRIu64 " bytes (%" PRIu64 "%% of %" PRIu64
                       " live bytes), heap target: %" PRIu64 " bytes\n",
                       gc_plan.budget_bytes,
                       gc_scale(gc_plan.budget_bytes, 100, gc_max(gc_plan.live_bytes, 1)),
                       gc_plan.live_bytes, gc_plan.target_bytes);
}

uint64_t gc_sizing_allocated_bytes(void) {
    // Freed memory is reused without a collection; yet some of it may not fit what comes next.
    return gc_max(gc_excess(GC_bytes_allocd, GC_bytes_freed), GC_bytes_allocd / 8);
}

GC_bool gc_hook_should_collect(void) {
    return !GC_disable_automatic_collection && gc_sizing_allocated_bytes() >= gc_plan.budget_bytes;
}

static bool expand(uint64_t bytes) {
    if (GC_max_heapsize != 0)
        bytes = gc_min(bytes, gc_excess(GC_max_heapsize, GC_heapsize) / HBLKSIZE * HBLKSIZE);
    return bytes != 0 && GC_expand_hp_inner(gc_divide_up(bytes, HBLKSIZE));
}

// Adds about `bytes` to the heap, or less if the system refuses, but at least `needed_bytes`.
static bool grow(uint64_t bytes, uint64_t needed_bytes) {
    if (GC_dont_expand && GC_heapsize == gc_heap_mapped_bytes())
        return false;
    uint64_t reused = gc_release_undo(bytes, needed_bytes);
    if (reused != 0)
        gc_shrinker_note_regrowth(&shrinker, gc_now_ns());
    bool grown = reused != 0;
    bool fits = GC_max_heapsize == 0 || needed_bytes <= gc_excess(GC_max_heapsize, GC_heapsize);
    for (uint64_t rest = gc_excess(bytes, reused); fits && rest >= needed_bytes; rest /= 2) {
        if (expand(rest)) {
            grown = true;
            break;
        }
        if (rest > needed_bytes)
            rest = gc_max(rest, 2 * needed_bytes); // Ends with a try of just what is needed.
    }
    // The last resort: released runs may join their free neighbours.
    grown = grown || gc_release_undo(GC_unmapped_bytes, HBLKSIZE) != 0;
    has_grown |= grown;
    gc_heap_review_huge_pages();
    return grown;
}

static bool may_collect(void) {
    // Only a registered thread can find its own stack; libuv's pool threads allocate too.
    GC_thread thread = GC_lookup_thread(pthread_self());
    return !GC_dont_gc && GC_bytes_allocd > 0 && thread != NULL && !thread->thread_blocked;
}

static bool collect_if_due(const struct gc_pacer_policy *policy, struct gc_shortage shortage) {
    if (!may_collect() || GC_disable_automatic_collection)
        return false;
    if (gc_concurrent_is_in_charge())
        return gc_concurrent_meet_shortage(policy->ceiling_bytes);
    return gc_pacer_should_collect(policy, &gc_plan, shortage) &&
           gc_cycle_collect(GC_CAUSE_ALLOCATION, true);
}

// True tells the allocator to try again.
GC_bool gc_hook_shortage(word needed_blocks) {
    if (gc_sweep_slice())
        return TRUE;
    if (needed_blocks > gc_heap.reserved_bytes / HBLKSIZE)
        return FALSE;
    struct gc_pacer_policy policy = gc_sizing_policy();
    struct gc_shortage shortage = {needed_blocks * HBLKSIZE, gc_heap_mapped_bytes(),
                                   gc_sizing_allocated_bytes(), has_grown};
    if (collect_if_due(&policy, shortage))
        return TRUE;
    is_fragmented |= needed_blocks == 1 && shortage.heap_bytes >= gc_plan.target_bytes;
    return grow(gc_pacer_growth_bytes(&policy, &gc_plan, shortage), shortage.needed_bytes) ||
           (may_collect() && gc_cycle_collect(GC_CAUSE_ALLOCATION, false));
}

bool gc_sizing_spare_empty_blocks(void) {
    return is_fragmented && !gc_concurrent_is_in_charge() && gc_hook_should_collect() &&
           may_collect() && gc_cycle_collect(GC_CAUSE_ALLOCATION, true);
}

uint64_t gc_sizing_excess_bytes(void) {
    if (GC_unmap_threshold == 0)
        return 0;
    uint64_t wanted = gc_max(gc_plan.live_bytes + gc_plan.allowance_bytes, GC_requested_heapsize);
    return gc_shrinker_excess_bytes(&shrinker, gc_now_ns(), gc_heap_mapped_bytes(), wanted,
                                    gc_sizing_policy().ceiling_bytes);
}

uint64_t gc_sizing_shrink(uint64_t bytes) {
    uint64_t released = 0;
    for (uint64_t run; released < bytes && (run = gc_release_run(bytes - released)) != 0;)
        released += run;
    gc_heap_review_huge_pages();
    return released;
}

void gc_sizing_shrink_gently(void) {
    gc_lock_last();
    uint64_t bytes = gc_sizing_excess_bytes();
    word collections = GC_gc_no;
    // A collection in between makes a new plan, and a new decision.
    while (bytes > 0 && GC_gc_no == collections) {
        if (!gc_sweep_slice()) {
            uint64_t released = gc_sizing_shrink(gc_min(bytes, SHRINK_SLICE_BYTES));
            bytes = released != 0 ? gc_excess(bytes, released) : 0;
        }
        gc_unlock();
        gc_lock_last();
    }
    gc_unlock();
}
