// Shares marking between threads.
//
// A marker works from its own stack. It gives the older half to the ring when that stack gets deep,
// or when the ring is empty and another marker could use the work. Entries move in batches, so one
// mutex is enough, and it makes the end exact: no entry in the ring and no marker busy.
#include "gc/mark_pool.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/failure.h"
#include "gc/pages.h"
#include "gc/service.h"

#define MOST_CLAIMED_ENTRIES 1024
#define FIXED_CLAIM_ENTRIES 5 // Without range stealing; BDWGC's number.
#define LEAST_SPLIT_BYTES 4096
#define LEAST_SHARED_DEPTH 4
#define LOCK_SPINS 300
#define RESIDENT_RING_BYTES (256 * GC_KIB)
// More work usually comes within a slice, sooner than a sleeper could be woken.
#define SPIN_BEFORE_SLEEP_NS (50 * GC_MICROSECOND)

static struct {
    pthread_mutex_t mutex; // Guards everything that is not atomic.
    pthread_cond_t work_for_helpers;
    pthread_cond_t news_for_leader;

    mse *ring;
    size_t capacity; // A power of two.
    size_t head;
    size_t count;
    size_t touched; // How many slots may be resident.
    struct gc_pool_traffic traffic;

    unsigned markers;
    unsigned helpers;
    pthread_t threads[GC_MOST_MARKERS - 1];
    unsigned busy;         // Markers that hold entries.
    unsigned busy_helpers; // How many of those are helpers.
    struct gc_drain drain; // Has no markers between drains.

    // Written under the mutex, and read without it as hints.
    atomic_bool wants_work;
    atomic_bool wants_assist;
    atomic_uint changes;

    // Written under the mutex: only the one busy marker sets marks, until it gives work away.
    atomic_bool alone;

    atomic_bool interrupted;
    _Atomic uint64_t scanned_bytes;
    _Atomic uint64_t atomic_bytes;
    _Atomic uint64_t helper_cpu_ns;
} pool;

// It is held for a microsecond or two; to sleep on it would take far longer.
static void lock_pool(void) {
    for (unsigned spins = 0; spins < LOCK_SPINS; spins++) {
        if (pthread_mutex_trylock(&pool.mutex) == 0)
            return;
        gc_spin_pause();
    }
    pthread_mutex_lock(&pool.mutex);
}

static mse *map_ring(size_t entries) {
    mse *ring = gc_pages_map(entries * sizeof *ring);
    if (ring == NULL)
        gc_fail("Cannot map a mark stack of %zu entries: %s.", entries, strerror(errno));
    return ring;
}

void gc_pool_after_fork(void) {
    pthread_mutex_init(&pool.mutex, NULL);
    pthread_cond_init(&pool.work_for_helpers, NULL);
    pthread_cond_init(&pool.news_for_leader, NULL);
    pool.helpers = pool.busy = pool.busy_helpers = pool.drain.markers = 0;
    pool.interrupted = false;
}

void gc_pool_init(unsigned markers) {
    gc_pool_after_fork();
    pool.markers = markers;
    pool.capacity = RTS_CFG_GC_INITIAL_MARK_STACK_SIZE;
    pool.ring = map_ring(pool.capacity);
    gc_main_marker = gc_marker_create();
}

unsigned gc_pool_markers(void) {
    return pool.markers;
}

static mse *ring_slot(size_t position) {
    return &pool.ring[(pool.head + position) & (pool.capacity - 1)];
}

static void grow_ring(void) {
    mse *ring = map_ring(2 * pool.capacity);
    for (size_t i = 0; i < pool.count; i++)
        ring[i] = *ring_slot(i);
    gc_pages_unmap(pool.ring, pool.capacity * sizeof *ring);
    pool.ring = ring;
    pool.head = 0;
    pool.capacity *= 2;
    GC_COND_LOG_PRINTF("Grew mark stack to %lu frames\n", (unsigned long)pool.capacity);
}

static bool helper_may_claim(void) {
    return pool.count > 0 && pool.busy_helpers + 1 < pool.drain.markers;
}

// Ends each change to the pool.
static void announce(void) {
    bool has_taker = pool.busy < pool.drain.markers || pool.drain.assisted;
    atomic_store_explicit(&pool.wants_work, pool.count == 0 && has_taker, memory_order_relaxed);
    atomic_store_explicit(&pool.wants_assist, pool.count > 0 && pool.drain.assisted,
                          memory_order_relaxed);
    bool alone =
        !pool.drain.assisted && pool.busy == 1 && (pool.count == 0 || pool.drain.markers <= 1);
    // Pairs with the load in work(), which then sees the marks of those that have finished.
    atomic_store_explicit(&pool.alone, alone, memory_order_release);
    atomic_fetch_add_explicit(&pool.changes, 1, memory_order_relaxed);
    if (helper_may_claim())
        pthread_cond_signal(&pool.work_for_helpers);
    if (pool.count > 0 || pool.busy == 0)
        pthread_cond_signal(&pool.news_for_leader);
}

// Holds the mutex before and after. Returns early when the pool changes.
static void spin_for_change(void) {
    unsigned changes = pool.changes;
    pthread_mutex_unlock(&pool.mutex);
    for (uint64_t end_ns = gc_now_ns() + SPIN_BEFORE_SLEEP_NS;
         pool.changes == changes && gc_now_ns() < end_ns;)
        gc_spin_pause();
    lock_pool();
}

static void append(const mse *entries, size_t count) {
    while (pool.count + count > pool.capacity)
        grow_ring();
    for (size_t i = 0; i < count; i++)
        *ring_slot(pool.count++) = entries[i];
    pool.touched = gc_max(pool.touched, pool.head + pool.count);
    pool.traffic.deepest = gc_max(pool.traffic.deepest, pool.count);
}

void gc_pool_add(const mse *entries, size_t count) {
    lock_pool();
    append(entries, count);
    announce();
    pthread_mutex_unlock(&pool.mutex);
}

static void give_older_half(struct gc_marker *marker) {
    size_t given = marker->depth / 2;
    gc_pool_add(marker->stack, given);
    marker->depth -= given;
    memmove(marker->stack, marker->stack + given, marker->depth * sizeof(mse));
}

// The oldest entries tend to lead to the most work. A few leaves are not worth passing on.
static void share(struct gc_marker *marker) {
    mse *oldest = marker->stack;
    size_t bytes = oldest->mse_descr.w;
    if (bytes >= LEAST_SPLIT_BYTES && !(bytes & GC_DS_TAGS)) {
        size_t kept = bytes / 2 / sizeof(word) * sizeof(word);
        oldest->mse_descr.w = kept;
        gc_pool_add(&(mse){oldest->mse_start + kept, {bytes - kept}}, 1);
    } else if (marker->depth >= LEAST_SHARED_DEPTH) {
        give_older_half(marker);
    }
}

void gc_pool_spill(struct gc_marker *marker) {
    if (marker->depth > GC_MARKER_SLICE_DEPTH)
        give_older_half(marker);
}

static void take_counts(struct gc_marker *marker) {
    atomic_fetch_add_explicit(&pool.scanned_bytes, marker->marked.scanned, memory_order_relaxed);
    atomic_fetch_add_explicit(&pool.atomic_bytes, marker->marked.atomic, memory_order_relaxed);
    marker->marked = (struct gc_marked_bytes){0, 0};
}

static void take_all(struct gc_marker *marker) {
    append(marker->stack, marker->depth);
    marker->depth = 0;
    take_counts(marker);
}

void gc_pool_hand_over(struct gc_marker *marker) {
    lock_pool();
    take_all(marker);
    announce();
    pthread_mutex_unlock(&pool.mutex);
}

static void claim(struct gc_marker *marker) {
    size_t share = gc_divide_up(pool.count, pool.drain.markers + pool.drain.assisted);
    size_t count = RTS_CFG_GC_MARK_RANGE_STEALING ? gc_min(share, MOST_CLAIMED_ENTRIES)
                                                  : gc_min(pool.count, FIXED_CLAIM_ENTRIES);
    for (size_t i = 0; i < count; i++)
        marker->stack[marker->depth++] = *ring_slot(i);
    pool.count -= count;
    // Starting over keeps a ring that is seldom full on its first pages.
    pool.head = pool.count == 0 ? 0 : (pool.head + count) & (pool.capacity - 1);
    pool.traffic.claims++;
    pool.traffic.claimed_entries += count;
}

static bool must_stop(uint64_t deadline_ns) {
    return atomic_load_explicit(&pool.interrupted, memory_order_relaxed) ||
           (deadline_ns != GC_NEVER && gc_now_ns() >= deadline_ns);
}

// Claims entries and follows them to the end, or for `bytes`, or to the deadline. Holds the mutex
// before and after. Returns the bytes that it marked for scanning.
static uint64_t work(struct gc_marker *marker, uint64_t bytes, uint64_t deadline_ns) {
    claim(marker);
    pool.busy++;
    announce();
    pthread_mutex_unlock(&pool.mutex);

    uint64_t done = 0;
    do {
        uint64_t before = marker->marked.scanned;
        gc_marker_slice(marker, !atomic_load_explicit(&pool.alone, memory_order_acquire));
        done += marker->marked.scanned - before;
        if (marker->marked.scanned > GC_MIB)
            take_counts(marker);
        if (marker->depth > 0 && atomic_load_explicit(&pool.wants_work, memory_order_relaxed))
            share(marker);
        gc_pool_spill(marker);
    } while (marker->depth > 0 && done < bytes && !must_stop(deadline_ns));

    lock_pool();
    take_all(marker);
    pool.busy--;
    announce();
    return done;
}

static void *run_helper(void *marker) {
    uint64_t counted_ns = 0;
    lock_pool();
    for (;;) {
        if (helper_may_claim() && !must_stop(pool.drain.deadline_ns)) {
            pool.busy_helpers++;
            work(marker, UINT64_MAX, pool.drain.deadline_ns);
            pool.busy_helpers--;
            // Before the mutex is released, so that the leader's total is whole.
            if (pool.count == 0) {
                uint64_t cpu_ns = gc_thread_cpu_ns();
                pool.helper_cpu_ns += cpu_ns - counted_ns;
                counted_ns = cpu_ns;
            }
            if (pool.count == 0 && pool.busy > 0)
                spin_for_change();
        } else {
            pthread_cond_wait(&pool.work_for_helpers, &pool.mutex);
        }
    }
    return NULL;
}

unsigned gc_pool_start_helpers(unsigned markers) {
    while (pool.helpers + 1 < gc_min(markers, pool.markers)) {
        struct gc_marker *marker = gc_marker_create();
        int error =
            gc_service_start(&pool.threads[pool.helpers], "gc-marker", run_helper, marker, false);
        if (error == 0) {
            pool.helpers++;
        } else {
            gc_marker_destroy(marker);
            pool.markers = pool.helpers + 1;
            gc_warn("Cannot start a marker thread: %s. Marking with %u.", strerror(error),
                    pool.markers);
        }
    }
    for (unsigned i = 0; markers > 1 && i < pool.helpers; i++)
        gc_service_steer_away(pool.threads[i]);
    return (unsigned)gc_min(markers, pool.markers);
}

bool gc_pool_drain(struct gc_marker *leader, struct gc_drain drain) {
    lock_pool();
    take_all(leader);
    pool.drain = drain;
    while ((pool.count > 0 || pool.busy > 0) && !must_stop(drain.deadline_ns)) {
        if (pool.count == 0)
            spin_for_change();
        if (pool.count > 0)
            work(leader, UINT64_MAX, drain.deadline_ns);
        else if (pool.busy > 0)
            pthread_cond_wait(&pool.news_for_leader, &pool.mutex);
    }
    pool.drain = (struct gc_drain){0, false, GC_NEVER};
    announce();
    while (pool.busy > 0)
        pthread_cond_wait(&pool.news_for_leader, &pool.mutex);
    bool finished = pool.count == 0;
    pthread_mutex_unlock(&pool.mutex);
    return finished;
}

void gc_pool_assist(struct gc_marker *marker, uint64_t bytes, uint64_t deadline_ns) {
    // Only tries: a program's thread should not stall behind a marker that lost its CPU.
    if (!atomic_load_explicit(&pool.wants_assist, memory_order_relaxed) ||
        pthread_mutex_trylock(&pool.mutex) != 0)
        return;
    for (uint64_t done = 0; done < bytes && pool.wants_assist && !must_stop(deadline_ns);)
        done += work(marker, bytes - done, deadline_ns);
    pthread_mutex_unlock(&pool.mutex);
}

void gc_pool_set_interrupted(bool interrupted) {
    pool.interrupted = interrupted;
}

void gc_pool_reset(void) {
    lock_pool();
    size_t touched_bytes = gc_min(pool.touched, pool.capacity) * sizeof(mse);
    if (touched_bytes > RESIDENT_RING_BYTES)
        gc_pages_release((char *)pool.ring + RESIDENT_RING_BYTES,
                         touched_bytes - RESIDENT_RING_BYTES);
    pool.head = pool.count = pool.touched = 0;
    pool.traffic = (struct gc_pool_traffic){0, 0, 0};
    pool.scanned_bytes = pool.atomic_bytes = 0;
    pthread_mutex_unlock(&pool.mutex);
}

struct gc_marked_bytes gc_pool_marked(void) {
    return (struct gc_marked_bytes){pool.scanned_bytes, pool.atomic_bytes};
}

uint64_t gc_pool_helper_cpu_ns(void) {
    return pool.helper_cpu_ns;
}

struct gc_pool_traffic gc_pool_traffic(void) {
    lock_pool();
    struct gc_pool_traffic traffic = pool.traffic;
    pthread_mutex_unlock(&pool.mutex);
    return traffic;
}
