// Puts idle workers to sleep and wakes them.
#include "rts/parking.h"

#include <limits.h>
#include <poll.h>

#include "gc/collector.h"
#include "rts/pause.h"
#include "rts/queues.h"
#include "rts/runtime.h"
#include "rts/stealing.h"
#include "rts/timers.h"
#include "rts/watch.h"

_Alignas(RTS_CACHE_LINE) struct rts_parking rts_parking;

void rts_parking_join(void) {
    atomic_fetch_add(&rts_parking.awake, 1);
    rts_watch_workers();
}

void rts_parking_set_limit(int limit) {
    if (limit != rts_peek(&rts_parking.limit)) // Busy workers keep this line in their caches.
        atomic_store(&rts_parking.limit, limit);
}

void rts_parking_set_searching(struct rts_worker *worker, bool searching) {
    if (worker->searching != searching)
        atomic_fetch_add(&rts_parking.searching, searching ? 1 : -1);
    worker->searching = searching;
}

void rts_judge_sharing(bool paid) {
    int futility = rts_peek(&rts_parking.futility) + (paid ? -1 : 1);
    if (futility >= 0 && futility <= RTS_MOST_FUTILITY)
        rts_poke(&rts_parking.futility, futility);
}

// Ends a sleep, and puts the worker back in the counts. False if it was awake. The worker may see
// the change first and leave the counts again, which only makes them too low for a moment.
static bool claim(struct rts_worker *worker, enum rts_sleep_state state) {
    enum rts_sleep_state asleep = RTS_ASLEEP;
    if (atomic_load(&worker->sleep_state) != RTS_ASLEEP ||
        !atomic_compare_exchange_strong(&worker->sleep_state, &asleep, state))
        return false;
    if (state == RTS_WOKEN_TO_SEARCH)
        atomic_fetch_add(&rts_parking.searching, 1);
    if (worker->id != 0)
        atomic_fetch_add(&rts_parking.awake, 1);
    return true;
}

static bool wake(struct rts_worker *worker, enum rts_sleep_state state) {
    if (!claim(worker, state))
        return false;
    uv_async_send(&worker->wakeup);
    if (worker->id != 0)
        rts_watch_workers();
    return true;
}

void rts_wake(struct rts_worker *worker) {
    wake(worker, RTS_AWAKE);
}

void rts_wake_searcher(void) {
    if (atomic_load(&rts_parking.searching) > 0 ||
        atomic_load(&rts_parking.awake) >= atomic_load(&rts_parking.limit))
        return;
    // The lowest numbers first, so that the rest stay cold.
    for (int id = 1; id <= rts_workers.count; id++)
        if (wake(rts_workers.all[id], RTS_WOKEN_TO_SEARCH))
            return;
}

struct wait {
    struct pollfd loop;
    int timeout_ms;
};

// Waits outside libuv, which would run callbacks, so that collections can let the thread sleep.
static void *wait_for_loop(void *argument) {
    struct wait *wait = argument;
    poll(&wait->loop, 1, wait->timeout_ms);
    return NULL;
}

static int timeout_ms(struct rts_worker *worker) {
    uv_update_time(&worker->loop);
    int loop_ms = uv_backend_timeout(&worker->loop);
    if (RTS_CFG_THREADS)
        return loop_ms;
    // There is no watch to fire the timers.
    uint64_t left_ns = gc_excess(rts_timers_next_deadline(), gc_now_ns());
    return (int)gc_min(gc_divide_up(left_ns, GC_MILLISECOND), loop_ms < 0 ? INT_MAX : loop_ms);
}

static void announce_sleep(struct rts_worker *worker) {
    if (worker->woken_to_search)
        rts_judge_sharing(false);
    atomic_store(&worker->sleep_state, RTS_ASLEEP);
    if (worker->id != 0) {
        rts_parking_set_searching(worker, false);
        atomic_fetch_sub(&rts_parking.awake, 1);
    }
}

void rts_park(struct rts_worker *worker) {
    announce_sleep(worker);
    // Do what the producers left undone because they counted on this worker. That may wake it.
    if (!rts_shared_inbox_is_empty())
        rts_wake_searcher();
    else if (worker->id != 0 && rts_find_victim(worker))
        rts_offer_work();

    // A poll may have swallowed the wake-up of an exit or a pause.
    if (rts_inbox_is_empty(&worker->pinned_inbox) && !rts_is_stopping() &&
        !rts_pause_is_wanted(worker)) {
        struct wait wait = {{uv_backend_fd(&worker->loop), POLLIN, 0}, timeout_ms(worker)};
        rts_meter_switch(&worker->meter, RTS_SLEEPING);
        rts_count(&worker->sleeps, 1);
        gc_call_blocking(wait_for_loop, &wait);
    }

    if (claim(worker, RTS_AWAKE) && worker->id != 0)
        rts_watch_workers();
    worker->searching = worker->woken_to_search =
        atomic_load(&worker->sleep_state) == RTS_WOKEN_TO_SEARCH;
}
