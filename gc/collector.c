// Starts the collector, and takes the program's requests.
#include "gc/collector.h"

#include <errno.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/concurrent.h"
#include "gc/cycle.h"
#include "gc/failure.h"
#include "gc/machine.h"
#include "gc/mark_pool.h"
#include "gc/mode.h"
#include "gc/pages.h"
#include "gc/prefault.h"
#include "gc/settings.h"
#include "gc/sizing.h"
#include "gc/sweep.h"
#include "gc/thread.h"
#include "gc/verify.h"

static unsigned count_markers(void) {
    if (!RTS_CFG_THREADS)
        return 1;
    uint64_t chosen = gc_settings.markers != 0 ? gc_settings.markers : gc_settings.nprocs;
    if (chosen != 0)
        return (unsigned)gc_min(chosen, GC_MOST_MARKERS);
    struct gc_processors processors = gc_machine_processors(gc_system_root());
    unsigned counted = gc_machine_marking_processors(processors);
    if (counted < processors.total) {
        bool all_left_out = counted == processors.total - processors.efficiency;
        GC_COND_LOG_PRINTF("Counting %u of %u processors for markers: efficiency cores %s\n",
                           counted, processors.total,
                           all_left_out ? "fully excluded" : "partly excluded");
    }
    return (unsigned)gc_min(gc_min(counted, gc_machine_cpus(gc_system_root())), GC_MOST_MARKERS);
}

// Takes no lock, and registers nothing to be taken before a fork: libuv forks with all signals
// blocked, and a collector that held such a lock would wait for that thread for ever.
static void reset_in_child(void) {
    gc_threads_after_fork();
    gc_pool_after_fork();
    gc_prefault_after_fork();
    gc_concurrent_after_fork();
    gc_mode_after_fork();
}

void gc_hook_before_init(void) {
    gc_settings_load();
    gc_heap_init();
    gc_marks_init();
    gc_verify_init();
    gc_threads_init();
    gc_cycle_init();
    GC_dont_precollect = TRUE;
    GC_full_freq = (int)gc_settings.full_frequency; // BDWGC would ignore a 0.
}

static void add_kind(unsigned expected_kind, word descriptor, bool adds_size) {
    void **free_lists = gc_pages_map((MAXOBJGRANULES + 1) * sizeof *free_lists);
    if (free_lists == NULL)
        gc_fail("Cannot map memory for the collector's lists: %s.", strerror(errno));
    unsigned kind = GC_new_kind_inner(free_lists, descriptor, adds_size, TRUE);
    if (kind != expected_kind)
        gc_fail("BDWGC numbered an object kind %u, not %u.", kind, expected_kind);
}

static void init_kinds(void) {
    // BDWGC skips the last word as padding, but gc_alloc_exact() may put a pointer there.
    GC_obj_kinds[NORMAL].ok_descriptor = GC_DS_LENGTH;
    add_kind(GC_CLASS_KIND, GC_CLASS_DESCRIPTOR, false);
    add_kind(GC_RESCANNED_KIND, GC_DS_LENGTH, true);
    for (enum gc_kind kind = 0; kind < GC_LOCAL_KINDS; kind++)
        if (!GC_alloc_reclaim_list(&GC_obj_kinds[gc_get_bdwgc_kind(kind)]))
            gc_fail("Cannot map memory for the collector's lists: %s.", strerror(errno));
}

void gc_hook_after_init(void) {
    gc_lock();
    GC_use_entire_heap = TRUE; // The pacer alone decides when to collect.
    init_kinds();
    gc_pool_init(count_markers());
    GC_COND_LOG_PRINTF("Markers: %u; marks take %lu bytes a block\n", gc_pool_markers(),
                       (unsigned long)GC_MARKS_BYTES_PER_BLOCK);
    gc_sizing_set_limit(gc_memory_limit_read());
    gc_heap_review_huge_pages();
    gc_unlock();
    pthread_atfork(NULL, NULL, reset_in_child);
    gc_mode_init();
}

void gc_init(void) {
    static bool started;
    if (started)
        return;
    started = true;
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_abort_func on_abort = GC_get_abort_func();
    GC_set_abort_func(gc_fail_to_start);
    GC_INIT();
    GC_set_abort_func(on_abort);
    GC_set_oom_fn(gc_hook_out_of_memory);
    GC_set_finalize_on_demand(TRUE);
    GC_allow_register_threads();
}

void gc_collect(void) {
    gc_lock();
    gc_cycle_collect(GC_CAUSE_REQUEST, false);
    gc_unlock();
}

void gc_collect_and_release(void) {
    GC_gcollect_and_unmap();
}

struct gc_times gc_get_times(void) {
    gc_lock();
    struct gc_times times = {gc_cycle_totals.time_ns, gc_cycle_totals.mark_ns};
    gc_unlock();
    return times;
}

uint64_t gc_get_pause_target_ns(void) {
    return gc_mode_pause_target_ns();
}

struct census {
    void (*visit)(const void *object, size_t bytes, int scanned, void *context);
    void *context;
};

static void visit_run(char *start, char *end, struct gc_block block, void *context) {
    const struct census *census = context;
    size_t bytes = gc_block_object_bytes(block);
    for (char *object = start; object < end; object += bytes)
        census->visit(object, bytes, (block.flags & GC_BLOCK_POINTERS) != 0, census->context);
}

void gc_visit_live_objects(void (*visit)(const void *object, size_t bytes, int scanned,
                                         void *context),
                           void *context) {
    struct census census = {visit, context};
    gc_lock();
    // Disabled collection promises that nothing is freed, so the last marks have to do.
    gc_cycle_collect(GC_CAUSE_REQUEST, false);
    for (size_t block = 0; block < gc_heap.blocks; block++)
        gc_runs_visit_marked(gc_marks.live, block, visit_run, &census);
    gc_unlock();
}
