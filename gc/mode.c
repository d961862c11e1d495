// Which of the three modes is in effect, and the write tracking behind the last two.
#include "gc/mode.h"

#include <errno.h>
#include <string.h>

#include "gc/concurrent.h"
#include "gc/failure.h"
#include "gc/settings.h"
#include "gc/sizing.h"
#include "gc/thread.h"
#include "gc/written.h"

#define MOST_TRACKERS 2

_Atomic enum gc_mode gc_mode;
const struct gc_tracker *gc_tracker;

static const char *supported_names[MOST_TRACKERS + 1];

// Written under the allocator's lock, with `gc_mode`.
static _Atomic uint64_t pause_target_ns;

static const struct gc_tracker *const *get_trackers(void) {
    static const struct gc_tracker *const barrier_only[] = {&gc_barrier_tracker, NULL};
    return RTS_CFG_WRITE_BARRIER ? barrier_only : gc_trackers;
}

static bool is_automatic(void) {
    return strcmp(RTS_CFG_GC_DIRTY_TRACKING_BACKEND, "auto") == 0;
}

static bool is_supported(const struct gc_tracker *tracker) {
    return is_automatic() || strcmp(RTS_CFG_GC_DIRTY_TRACKING_BACKEND, tracker->name) == 0;
}

static const struct gc_tracker *open_tracker(void) {
    errno = ENOTSUP;
    for (const struct gc_tracker *const *tracker = get_trackers(); *tracker != NULL; tracker++)
        if (is_supported(*tracker) && (*tracker)->open(gc_heap.base, gc_heap.reserved_bytes))
            return *tracker;
    return NULL;
}

// False, with errno set, if the system tracks no writes.
static bool enable_tracking(void) {
    gc_lock();
    bool enabling = gc_tracker == NULL;
    if (enabling)
        gc_tracker = open_tracker();
    int open_errno = errno;
    enabling &= gc_tracker != NULL;
    if (enabling) {
        // A background thread would break the promise of a build without threads.
        pause_target_ns = RTS_CFG_THREADS ? gc_settings.pause_target_ns : 0;
        bool timed = pause_target_ns != 0;
        gc_mode = timed && !gc_settings.prefers_minor ? GC_MODE_INCREMENTAL : GC_MODE_GENERATIONAL;
        gc_written_init();
        if (timed)
            gc_concurrent_init();
        gc_heap_review_huge_pages();
        gc_sizing_set_limit(gc_memory_limit);
        GC_COND_LOG_PRINTF("Mode: %s, tracking writes with %s\n", gc_mode_name(), gc_tracker->name);
    }
    gc_unlock();
    if (enabling && pause_target_ns != 0)
        gc_concurrent_start_thread();
    errno = open_errno;
    return gc_tracker != NULL;
}

void gc_mode_init(void) {
    size_t count = 0;
    for (const struct gc_tracker *const *tracker = get_trackers(); *tracker != NULL; tracker++)
        if (is_supported(*tracker))
            supported_names[count++] = (*tracker)->name;
    if (!gc_settings.enable_incremental || GC_find_leak || enable_tracking())
        return;
    if (!is_automatic())
        gc_fail("GC_ENABLE_INCREMENTAL is set, but the kernel refuses the %s backend: %s.",
                RTS_CFG_GC_DIRTY_TRACKING_BACKEND, strerror(errno));
    gc_warn("GC_ENABLE_INCREMENTAL is set, but this system offers no way to track writes."
            " Collecting in ordinary mode.");
}

void gc_mode_after_fork(void) {
    if (gc_tracker != NULL)
        gc_tracker->close();
    gc_tracker = NULL;
    gc_mode = GC_MODE_ORDINARY;
    pause_target_ns = 0;
}

const char *gc_mode_name(void) {
    static const char *const names[] = {"ordinary", "generational", "incremental"};
    return names[gc_mode];
}

uint64_t gc_mode_pause_target_ns(void) {
    return atomic_load_explicit(&pause_target_ns, memory_order_relaxed);
}

const char *const *gc_mode_supported_trackers(void) {
    return supported_names;
}

int gc_hook_is_incremental(void) {
    return gc_mode != GC_MODE_ORDINARY;
}

void gc_hook_enable_incremental(void) {
    GC_init();
    // Compiled code may keep the barrier's state in a register, so that is fixed at start-up.
    if (!GC_find_leak && !RTS_CFG_WRITE_BARRIER)
        enable_tracking();
}

unsigned GC_get_actual_vdb(void) {
    return gc_tracker != NULL ? gc_tracker->vdb : GC_VDB_NONE;
}
