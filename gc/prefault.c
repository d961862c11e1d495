// Has a spare CPU fault in the fresh pages just ahead of allocation.
#include "gc/prefault.h"

#include "gc/arithmetic.h"
#include "gc/mark_pool.h"
#include "gc/pages.h"
#include "gc/service.h"

// Enough to cover the thread's waking; a program may end without using this much.
#define LEAD_BYTES (6 * GC_MIB)
#define STEP_BYTES (2 * GC_MIB)

// Under the allocator's lock.
static enum { NOT_STARTED, STARTED, UNAVAILABLE } thread_state;
static pthread_t thread;
static size_t requested_offset;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t more_wanted = PTHREAD_COND_INITIALIZER;
static size_t next_offset; // Under the mutex, as is the end.
static size_t end_offset;

static void *run_prefaulter(void *unused) {
    for (;;) {
        pthread_mutex_lock(&mutex);
        while (next_offset >= end_offset)
            pthread_cond_wait(&more_wanted, &mutex);
        size_t offset = next_offset;
        next_offset += STEP_BYTES;
        pthread_mutex_unlock(&mutex);
        gc_pages_populate(gc_heap.base + offset, STEP_BYTES);
    }
    return unused;
}

void gc_prefault_beyond(size_t offset) {
    // Not the page in use, or the next: two threads that fault on one huge page both clear one.
    size_t first = (offset / STEP_BYTES + 2) * STEP_BYTES;
    if (first <= requested_offset)
        return;
    requested_offset = first;
    if (thread_state == NOT_STARTED)
        thread_state = gc_pool_markers() > 1 && gc_service_start(&thread, "gc-prefault",
                                                                 run_prefaulter, NULL, false) == 0
                           ? STARTED
                           : UNAVAILABLE;
    if (thread_state != STARTED)
        return;
    gc_service_steer_away(thread);
    pthread_mutex_lock(&mutex);
    next_offset = gc_max(next_offset, first);
    size_t heap_end = gc_heap.blocks * GC_BLOCK_BYTES / STEP_BYTES * STEP_BYTES;
    end_offset = gc_min(first + LEAD_BYTES, heap_end);
    pthread_mutex_unlock(&mutex);
    pthread_cond_signal(&more_wanted);
}

void gc_prefault_after_fork(void) {
    thread_state = NOT_STARTED;
    pthread_mutex_init(&mutex, NULL);
    pthread_cond_init(&more_wanted, NULL);
}
