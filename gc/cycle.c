// The course of a collection, and its record.
#include "gc/cycle.h"

#include <errno.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/class_layout.h"
#include "gc/cleanup_order.h"
#include "gc/clock.h"
#include "gc/concurrent.h"
#include "gc/failure.h"
#include "gc/generational.h"
#include "gc/mark_pool.h"
#include "gc/mode.h"
#include "gc/pages.h"
#include "gc/roots.h"
#include "gc/settings.h"
#include "gc/sizing.h"
#include "gc/supply.h"
#include "gc/sweep.h"
#include "gc/verify.h"
#include "gc/written.h"

struct gc_cycle_totals gc_cycle_totals;
struct gc_cycle_record gc_cycle;
struct gc_history *gc_cycle_history;

// Why the next full collection starts. BDWGC's API starts them too, and says nothing.
static enum gc_cycle_cause next_cause = GC_CAUSE_REQUEST;

static uint64_t leader_cpu_at_start_ns;
static uint64_t helper_cpu_at_start_ns;
static uint64_t allocated_at_start_bytes;
static struct gc_marked_bytes marked; // By the last full collection and the minor ones since.
static struct gc_survivors survivors;
static bool sweep_is_deferred;

void gc_cycle_init(void) {
    // Mapped, so that it is not scanned as a root.
    gc_cycle_history = gc_pages_map(sizeof *gc_cycle_history);
    if (gc_cycle_history == NULL)
        gc_fail("Cannot map memory for the collector's history: %s.", strerror(errno));
    gc_cycle_totals.last.end_ns = gc_now_ns();
}

static unsigned choose_markers(enum gc_cycle_kind kind) {
    if (kind == GC_CYCLE_CONCURRENT)
        return (unsigned)gc_divide_up(gc_pool_markers(), 4); // The rest stay with the program.
    uint64_t scan_bytes =
        marked.scanned + GC_bytes_allocd + gc_roots_static_bytes() + GC_total_stacksize;
    return gc_pacer_markers(scan_bytes, gc_settings.bytes_per_marker, gc_pool_markers());
}

void gc_cycle_begin(enum gc_cycle_kind kind, enum gc_cycle_cause cause) {
    gc_cycle = (struct gc_cycle_record){
        .number = GC_gc_no + 1, .kind = kind, .cause = cause, .start_ns = gc_now_ns()};
    leader_cpu_at_start_ns = gc_thread_cpu_ns();
    allocated_at_start_bytes = gc_sizing_allocated_bytes();
    helper_cpu_at_start_ns = gc_pool_helper_cpu_ns();
    gc_cycle.markers = gc_pool_start_helpers(choose_markers(kind));
    sweep_is_deferred = false;
    gc_pool_reset();
    if (kind != GC_CYCLE_MINOR) {
        gc_marker_reset_false_pointers();
        gc_verify_reset();
    }
}

void gc_hook_begin_full_cycle(void) {
    gc_concurrent_cancel();
    gc_cycle_begin(GC_CYCLE_FULL, next_cause);
    gc_generational_forget_marks();
    gc_sweep_abandon();
    gc_roots_clear_other_marks();
}

bool gc_cycle_collect(enum gc_cycle_cause cause, bool may_be_minor) {
    if (GC_dont_gc)
        return false;
    IF_CANCEL(int cancel_state;)
    DISABLE_CANCEL(cancel_state);
    if (may_be_minor && gc_mode == GC_MODE_GENERATIONAL && gc_generational_minor_will_do()) {
        GC_ASSERT(!gc_concurrent_is_in_charge());
        gc_cycle_begin(GC_CYCLE_MINOR, cause);
        gc_sweep_abandon();
        GC_stopped_mark(GC_never_stop_func);
        GC_finish_collection();
    } else {
        next_cause = cause;
        GC_try_to_collect_inner(GC_never_stop_func);
        next_cause = GC_CAUSE_REQUEST;
    }
    RESTORE_CANCEL(cancel_state);
    return true;
}

void gc_cycle_end_marking(void) {
    if (gc_cycle.kind != GC_CYCLE_FULL)
        gc_verify_marks();
    survivors.held_bytes = gc_supply_exempt_from_sweep();
    gc_cycle.allocated_bytes = GC_bytes_allocd;
    if (gc_cycle.kind == GC_CYCLE_CONCURRENT)
        survivors.runway_bytes = gc_excess(gc_sizing_allocated_bytes(), allocated_at_start_bytes);
}

static void mark_in_one_pause(ptr_t cold_frame) {
    uint64_t start_ns = gc_now_ns();
    if (gc_cycle.kind == GC_CYCLE_MINOR)
        gc_generational_push_written();
    gc_roots_push(cold_frame, false);
    gc_pool_drain(gc_main_marker, (struct gc_drain){gc_cycle.markers, false, GC_NEVER});
    gc_cycle_end_marking();
    gc_cycle_totals.mark_ns += gc_now_ns() - start_ns;
}

GC_bool gc_hook_mark(ptr_t cold_frame) {
    GC_mark_state = MS_NONE; // BDWGC's own marker has nothing in progress, ever.
    gc_written_retire();
    gc_allow_array_locators(true);
    bool is_finished = true;
    if (gc_cycle.kind == GC_CYCLE_CONCURRENT)
        is_finished = gc_concurrent_mark_in_pause(cold_frame);
    else
        mark_in_one_pause(cold_frame);
    gc_allow_array_locators(false);
    if (is_finished && gc_mode == GC_MODE_GENERATIONAL)
        gc_generational_after_marking(gc_cycle.kind);
    return is_finished;
}

static bool has_disclaim_kinds(void) {
    for (unsigned kind = 0; kind < GC_n_kinds; kind++)
        if (GC_obj_kinds[kind].ok_disclaim_proc != NULL)
            return true;
    return false;
}

void gc_hook_before_finalize(void) {
    gc_cleanup_watch_new();
    // Cleanups keep objects alive, so BDWGC's finalizers and weak links must come after them.
    sweep_is_deferred = gc_cycle.kind == GC_CYCLE_CONCURRENT && GC_fo_entries == 0 &&
                        GC_dl_hashtbl.entries == 0 && GC_ll_hashtbl.entries == 0 &&
                        !has_disclaim_kinds();
    if (!sweep_is_deferred)
        gc_cleanup_find_ready(gc_main_marker);
}

static void count_survivors(void) {
    gc_pool_hand_over(gc_main_marker);
    struct gc_marked_bytes more = gc_pool_marked();
    if (gc_cycle.kind != GC_CYCLE_MINOR)
        marked = (struct gc_marked_bytes){0, 0};
    marked.scanned += more.scanned;
    marked.atomic += more.atomic;
    struct gc_marked_bytes uncollectable = gc_roots_uncollectable_bytes();
    survivors.scanned_bytes = marked.scanned + uncollectable.scanned;
    survivors.atomic_bytes = marked.atomic + uncollectable.atomic;
    survivors.static_bytes = gc_roots_static_bytes();
    survivors.stack_bytes = GC_total_stacksize;
}

void gc_hook_start_sweep(GC_bool report_leaks) {
    if (!sweep_is_deferred)
        gc_sweep_begin(report_leaks);
    // Whoever asks for a collection goes on to look at the figures.
    if (gc_cycle.cause == GC_CAUSE_REQUEST || GC_find_leak || has_disclaim_kinds())
        gc_sweep_finish();
    count_survivors();
    // For BDWGC's log, which expects its own sweep to have counted them.
    GC_composite_in_use = survivors.scanned_bytes;
    GC_atomic_in_use = survivors.atomic_bytes;
}

bool gc_cycle_is_sweep_deferred(void) {
    return sweep_is_deferred;
}

void gc_cycle_begin_deferred_sweep(void) {
    sweep_is_deferred = false;
    gc_sweep_begin(false);
    gc_cleanup_publish();
}

static void shrink_heap(void) {
    // GC_gcollect_and_unmap() sets the threshold to 1 for its own collection.
    uint64_t bytes = GC_unmap_threshold == 1 ? UINT64_MAX : gc_sizing_excess_bytes();
    if (bytes != 0) {
        gc_sweep_finish();
        gc_sizing_shrink(bytes);
    }
}

void gc_cycle_add_pause(uint64_t start_ns) {
    uint64_t end_ns = gc_now_ns();
    gc_history_add_pause(gc_cycle_history, start_ns, start_ns + gc_threads_time_to_stop_ns(),
                         end_ns);
    gc_cycle.pause_ns = gc_max(gc_cycle.pause_ns, end_ns - start_ns);
    if (gc_mode_pause_target_ns() != 0 && end_ns - start_ns > gc_mode_pause_target_ns())
        gc_cycle_history->missed_pause_targets++;
}

static void record_cycle(void) {
    uint64_t leader_cpu_ns = gc_thread_cpu_ns() - leader_cpu_at_start_ns;
    gc_cycle.end_ns = gc_now_ns();
    gc_cycle.cpu_ns = leader_cpu_ns + gc_pool_helper_cpu_ns() - helper_cpu_at_start_ns;
    gc_cycle.live_bytes = gc_plan.live_bytes;
    gc_cycle.held_bytes = survivors.held_bytes;
    gc_cycle.heap_bytes = gc_heap_mapped_bytes();
    gc_cycle.ceiling_bytes = gc_sizing_policy().ceiling_bytes;
    gc_cycle.budget_bytes = gc_plan.budget_bytes;
    gc_cycle.target_bytes = gc_plan.target_bytes;
    gc_cycle.rule = gc_plan.rule;
    gc_history_add_cycle(gc_cycle_history, &gc_cycle);

    uint64_t interval_ns = gc_max(gc_cycle.end_ns - gc_cycle_totals.last.end_ns, 1);
    gc_cycle_totals.allocation_rate = gc_scale(gc_cycle.allocated_bytes, GC_SECOND, interval_ns);
    gc_cycle_totals.cpu_ns += leader_cpu_ns;
    gc_cycle_totals.time_ns += gc_cycle.end_ns - gc_cycle.start_ns;
    gc_cycle_totals.last = gc_cycle;
}

static void log_marking(void) {
    static const char *const kinds[GC_CYCLE_KINDS] = {"Full", "Minor", "Concurrent"};
    struct gc_pool_traffic traffic = gc_pool_traffic();
    GC_log_printf("%s marking with %u of %u markers: %lu claims of %lu entries, at most %lu"
                  " waiting\n",
                  kinds[gc_cycle.kind], gc_cycle.markers, gc_pool_markers(),
                  (unsigned long)traffic.claims, (unsigned long)traffic.claimed_entries,
                  (unsigned long)traffic.deepest);
}

void gc_hook_end_cycle(void) {
    if (GC_print_stats)
        log_marking();
    gc_sizing_after_collection(survivors);
    if (!sweep_is_deferred)
        gc_cleanup_publish();
    if (gc_cycle.kind == GC_CYCLE_CONCURRENT) {
        gc_cycle_add_pause(gc_concurrent_pause_start_ns());
    } else {
        shrink_heap();
        gc_pool_reset();
        // The collecting thread, and any that needs the lock, has waited from the very start.
        gc_cycle_add_pause(gc_cycle.start_ns);
    }
    record_cycle();
    if (gc_mode == GC_MODE_GENERATIONAL)
        gc_generational_after_collection(&gc_cycle);
    gc_concurrent_set_trigger();
}
