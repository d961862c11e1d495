// GcInfo: one consistent snapshot of the collector's configuration and state.
#include "gc/info.h"

#include "gc/arithmetic.h"
#include "gc/assist.h"
#include "gc/clock.h"
#include "gc/cycle.h"
#include "gc/mark_pool.h"
#include "gc/mode.h"
#include "gc/settings.h"
#include "gc/sizing.h"
#include "gc/sweep.h"
#include "gc/thread.h"

static struct gc_info read_info(void) {
    uint64_t pause_target_ms = gc_divide_up(gc_mode_pause_target_ns(), GC_MILLISECOND);
    return (struct gc_info){
        .mode = gc_mode_name(),
        .configured_backend = RTS_CFG_GC_DIRTY_TRACKING_BACKEND,
        .backend = gc_tracker != NULL ? gc_tracker->name : "none",
        .supported_backends = gc_mode_supported_trackers(),
        .page_hash_table_log2 = LOG_PHT_ENTRIES,
        .block_size = HBLKSIZE,
        .end_padding = EXTRA_BYTES != 0,
        .thread_local_size_limit = (uint64_t)GC_LOCAL_GRANULES * GC_GRANULE,
        .no_thread_local_warmup = gc_settings.no_thread_local_warmup,
        .thread_local_refill_blocks = gc_settings.thread_local_refill_blocks,
        .realloc_no_free = gc_settings.realloc_no_free,
        .markers = gc_pool_markers(),
        .bytes_per_marker = RTS_CFG_THREADS ? gc_settings.bytes_per_marker : 0,
        .mark_range_stealing = RTS_CFG_GC_MARK_RANGE_STEALING,
        .mark_bits = RTS_CFG_GC_USE_MARK_BITS,
        .initial_mark_stack_size = RTS_CFG_GC_INITIAL_MARK_STACK_SIZE,
        .pause_target_ms = {pause_target_ms != 0, pause_target_ms},
        .free_space_divisor = GC_free_space_divisor,
        .full_frequency = (uint64_t)GC_full_freq,
        .heap_growth_divisor = gc_settings.heap_growth_divisor,
        .alloc_budget_percent = gc_settings.alloc_budget_percent,
        .memory_limit = gc_memory_limit.bytes,
        .heap_ceiling_percent = gc_settings.heap_ceiling_percent,
        .heap_size = GC_heapsize,
        .free_bytes = GC_large_free_bytes,
        .unmapped_bytes = GC_unmapped_bytes,
        .live_bytes = gc_plan.live_bytes,
        .heap_target = gc_plan.target_bytes,
        .allocated_bytes = GC_bytes_allocd_before_gc + GC_bytes_allocd,
        .allocation_rate = gc_cycle_totals.allocation_rate,
        .collections = GC_gc_no,
        .gc_cpu_ns = gc_cycle_totals.cpu_ns + gc_pool_helper_cpu_ns() + gc_sweep_total_ns() +
                     gc_assist_total_ns(),
        .pause_p50_ns = gc_cycle_history->pause_p50_ns,
        .pause_p99_ns = gc_cycle_history->pause_p99_ns,
        .pause_max_ns = gc_cycle_history->pause_max_ns,
    };
}

struct gc_info gc_get_info(void) {
    return gc_get_info_and_history(NULL);
}

struct gc_info gc_get_info_and_history(struct gc_history *history) {
    gc_lock();
    struct gc_info info = read_info();
    if (history != NULL)
        *history = *gc_cycle_history;
    gc_unlock();
    return info;
}
