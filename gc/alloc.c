// What allocation does when the inline path cannot serve it, and BDWGC's way into that path.
#include "gc/alloc.h"

#include "gc/arithmetic.h"
#include "gc/barrier.h"
#include "gc/cards.h"
#include "gc/concurrent.h"
#include "gc/failure.h"
#include "gc/machine.h"
#include "gc/safepoint.h"
#include "gc/settings.h"
#include "gc/supply.h"

_Thread_local struct gc_run gc_runs[GC_LOCAL_KINDS][GC_LOCAL_GRANULES];

static _Thread_local bool may_return_null; // During a gc_try_ function.
static _Thread_local size_t failed_bytes;

// Under the allocator's lock, by BDWGC. NULL if memory is out.
static void *alloc_shared(size_t bytes, int kind) {
    gc_safepoint();
    void *object = GC_malloc_kind_global(bytes, kind);
    if (gc_barrier_is_active())
        gc_cards_dirty_object(object);
    gc_concurrent_pace(bytes);
    return object;
}

static bool is_local_size(size_t bytes, size_t padding) {
    return bytes <= GC_LOCAL_GRANULES * GC_GRANULE - padding;
}

static size_t granules_for(size_t bytes, size_t padding) {
    return (bytes + padding + GC_GRANULE - 1) / GC_GRANULE;
}

static bool fill_run(enum gc_kind kind, size_t granules) {
    struct gc_thread *thread = gc_thread_self();
    // The leak detector would report the free objects that threads hold.
    if (thread == NULL || GC_find_leak)
        return false;
    atomic_store_explicit(&thread->needs_signal, false, memory_order_relaxed);
    failed_bytes = 0;
    gc_safepoint();
    if (!GC_finalize_on_demand)
        GC_INVOKE_FINALIZERS(); // Which may fill the run.
    struct gc_run *run = &gc_runs[kind][granules - 1];
    while (run->negated_bytes == 0 &&
           !gc_supply_next_run(&thread->supplies[kind][granules - 1], run))
        if (!gc_supply_next_block(thread, kind, granules))
            return false;
    return true;
}

__attribute__((noinline)) static void *alloc_elsewhere(size_t bytes, size_t padding,
                                                       enum gc_kind kind) {
    bytes += bytes == 0;
    size_t granules = granules_for(bytes, padding);
    if (is_local_size(bytes, padding) && fill_run(kind, granules))
        return gc_run_take(&gc_runs[kind][granules - 1], granules, kind);
    // BDWGC adds the padding, whether or not it is wanted.
    void *object = alloc_shared(bytes - (GC_END_PADDING - padding), gc_get_bdwgc_kind(kind));
    if (object == NULL)
        gc_fail_out_of_memory(bytes);
    return object;
}

// Kept short: among scattered survivors, a run is often a single object.
__attribute__((noinline)) void *gc_alloc_slow(size_t bytes, size_t padding, enum gc_kind kind) {
    struct gc_thread *thread = gc_this_thread;
    if (thread != NULL && bytes != 0 && is_local_size(bytes, padding)) {
        size_t granules = granules_for(bytes, padding);
        struct gc_run *run = &gc_runs[kind][granules - 1];
        if (gc_supply_next_run(&thread->supplies[kind][granules - 1], run))
            return gc_run_take(run, granules, kind);
    }
    return alloc_elsewhere(bytes, padding, kind);
}

void *gc_hook_malloc(size_t bytes, int kind) {
    return (kind == PTRFREE || kind == NORMAL) && is_local_size(bytes, GC_END_PADDING)
               ? gc_alloc_padded(bytes, GC_END_PADDING, (enum gc_kind)kind)
               : alloc_shared(bytes, kind);
}

void *gc_realloc(void *object, size_t bytes) {
    void *moved = GC_realloc(object, bytes + (bytes == 0));
    if (moved == NULL)
        gc_fail_out_of_memory(bytes);
    return moved;
}

void *gc_alloc_rescanned(size_t bytes) {
    if (!gc_barrier_is_active())
        return gc_alloc(bytes);
    void *object = alloc_shared(bytes, GC_RESCANNED_KIND);
    if (object == NULL)
        gc_fail_out_of_memory(bytes);
    return object;
}

void *gc_hook_out_of_memory(size_t bytes) {
    if (!may_return_null)
        gc_fail_out_of_memory(bytes);
    return NULL;
}

// The heap's range is not charged against the system's memory, so the kernel would grant a request
// that cannot be backed, and kill the program when it is touched.
static bool begin_fallible_allocation(size_t bytes) {
    failed_bytes = bytes;
    may_return_null = bytes < GC_MIB * GC_KIB || bytes <= gc_machine_physical_bytes();
    return may_return_null;
}

static void *end_fallible_allocation(void *object) {
    may_return_null = false;
    if (object != NULL)
        failed_bytes = 0;
    return object;
}

void *gc_try_alloc_large(size_t bytes, enum gc_kind kind) {
    if (!begin_fallible_allocation(bytes))
        return NULL;
    return end_fallible_allocation(alloc_shared(bytes, gc_get_bdwgc_kind(kind)));
}

void *gc_try_realloc(void *object, size_t bytes) {
    if (is_local_size(bytes, GC_END_PADDING))
        return gc_realloc(object, bytes);
    if (!begin_fallible_allocation(bytes))
        return NULL;
    return end_fallible_allocation(GC_realloc(object, bytes));
}

size_t gc_get_failed_allocation_bytes(void) {
    return failed_bytes;
}

void gc_hook_free_moved(void *object, size_t bytes) {
    // Freeing takes the lock. That is worth it for whole blocks, and a must for uncollectables.
    if (!gc_settings.realloc_no_free || bytes > MAXOBJBYTES ||
        IS_UNCOLLECTABLE(gc_heap_block(gc_heap_block_of(object)).kind))
        GC_free(object);
}
