// The pending timers of all actors.
#include "rts/timers.h"

#include "rts/delivery.h"
#include "rts/timer_heap.h"
#include "rts/watch.h"

// How many deliveries one call makes, so that it holds the lock briefly and its actors run soon.
#define MOST_DELIVERIES 256

// A deadline counts from a baseline that may be long past, so it can lie below the heap's floor.
// Such timers are sorted in a heap of their own, which fires first.
enum { OVERDUE, UPCOMING, HEAPS };

static struct {
    // Held during delivery too, so that one actor's timers reach its mailbox in order.
    pthread_mutex_t lock;
    struct rts_timer_heap *heaps; // Made for the first timer, since every collection scans them.

    // Written under the lock.
    _Atomic uint64_t next_deadline_ns;
    _Atomic uint64_t pending;
    _Atomic uint64_t fired;
} timers = {.lock = PTHREAD_MUTEX_INITIALIZER, .next_deadline_ns = GC_NEVER};

uint64_t rts_timers_next_deadline(void) {
    return atomic_load(&timers.next_deadline_ns);
}

void rts_timers_add(struct rts_message *list) {
    pthread_mutex_lock(&timers.lock);
    if (!timers.heaps)
        timers.heaps = gc_alloc_exact(HEAPS * sizeof *timers.heaps);
    uint64_t earliest_ns = GC_NEVER;
    while (list) {
        struct rts_message *timer = list;
        list = timer->next;
        bool overdue = timer->baseline_ns < timers.heaps[UPCOMING].floor_ns;
        rts_timer_heap_add(&timers.heaps[overdue ? OVERDUE : UPCOMING], timer);
        earliest_ns = gc_min(earliest_ns, timer->baseline_ns);
        rts_count(&timers.pending, 1);
    }
    bool sooner = earliest_ns < rts_peek(&timers.next_deadline_ns);
    if (sooner)
        atomic_store(&timers.next_deadline_ns, earliest_ns);
    pthread_mutex_unlock(&timers.lock);
    if (sooner)
        rts_watch_timer(earliest_ns);
}

static struct rts_message *take_due(uint64_t now_ns) {
    // The caller's clock may be older than the floor, but what is overdue is due.
    struct rts_message *due = rts_timer_heap_take(&timers.heaps[OVERDUE], GC_NEVER);
    return due ? due : rts_timer_heap_take(&timers.heaps[UPCOMING], now_ns);
}

void rts_timers_fire(struct rts_worker *worker, uint64_t now_ns) {
    if (rts_timers_next_deadline() > now_ns || pthread_mutex_trylock(&timers.lock))
        return;
    struct rts_message *due;
    for (int deliveries = 0; deliveries < MOST_DELIVERIES && (due = take_due(now_ns));) {
        uint64_t count = 0;
        for (struct rts_message *timer = due; timer; timer = timer->next)
            count++;
        rts_count(&timers.pending, -count);
        rts_count(&timers.fired, count);
        for (; due; deliveries++)
            due = rts_deliver(worker, due);
    }
    atomic_store(&timers.next_deadline_ns,
                 gc_min(rts_timer_heap_earliest(&timers.heaps[OVERDUE]),
                        rts_timer_heap_earliest(&timers.heaps[UPCOMING])));
    pthread_mutex_unlock(&timers.lock);
}

void rts_timers_read(struct rts_stats *stats) {
    stats->timers_pending = rts_peek(&timers.pending);
    stats->timers_fired = rts_peek(&timers.fired);
}
