// How a worker without work finds some.
#include "rts/stealing.h"

#include <sched.h>

#include "gc/arithmetic.h"
#include "gc/safepoint.h"
#include "rts/parking.h"
#include "rts/queues.h"

// Only actors that have waited this long are stolen. Moving one to another cache costs more than
// most turns take, and its own worker is probably about to run it.
#define RIPE_NS (4 * GC_MICROSECOND)

// A steal that brings less work than this costs both workers more in cache misses than it gains.
#define WORTHWHILE_NS (12 * GC_MICROSECOND)

// A search lasts about as long as going to sleep and being woken would take.
#define ROUNDS 10

// Keeps a steal from delaying the first of the stolen actors.
#define MOST_STOLEN 128

// A yield that takes longer probably gave the CPU to a thread that uses up its time slice. A token
// bucket limits such yields to one part in LONG_YIELD_COST of the time.
#define LONG_YIELD_NS GC_MILLISECOND
#define LONG_YIELD_COST 10
#define YIELD_BURST_NS (200 * GC_MILLISECOND)

static struct rts_worker *_Atomic stranded;

struct rts_worker *rts_find_victim(struct rts_worker *thief) {
    // Each call goes on after the last victim, so that none is overlooked.
    for (int i = 0; i < rts_workers.count; i++) {
        thief->last_victim = thief->last_victim % rts_workers.count + 1;
        struct rts_worker *victim = rts_workers.all[thief->last_victim];
        if (victim != thief && rts_queues_stealable(victim))
            return victim;
    }
    return NULL;
}

// Moves half of the actors below position `end`, rounded up, and returns how many.
static uint64_t move_half(struct rts_deque *to, struct rts_deque *from, int64_t end) {
    int64_t wanted = (end - rts_peek(&from->top) + 1) / 2;
    int64_t moved = 0;
    struct rts_actor *actor;
    for (; moved < wanted && moved < MOST_STOLEN && (actor = rts_deque_take_oldest(from)); moved++)
        rts_deque_push(to, actor);
    return (uint64_t)moved;
}

// A victim, and where its deques ended at some time.
struct sighting {
    struct rts_worker *victim;
    int64_t events_end;
    int64_t backlog_end;
};

static struct sighting sight(struct rts_worker *victim) {
    if (!victim)
        return (struct sighting){0};
    return (struct sighting){victim, rts_peek(&victim->events.bottom),
                             rts_peek(&victim->backlog.bottom)};
}

// Steals from among the actors that were queued at the sighting.
static bool steal(struct rts_worker *thief, struct sighting seen,
                  struct rts_steal_counters *counters) {
    if (!seen.victim)
        return false;
    uint64_t stolen = move_half(&thief->events, &seen.victim->events, seen.events_end) +
                      move_half(&thief->backlog, &seen.victim->backlog, seen.backlog_end);
    if (!stolen)
        return false;
    rts_count(&counters->count, 1);
    rts_count(&counters->actor_count, stolen);
    return true;
}

// Spins for RIPE_NS. True as soon as an inbox has work.
static bool spin(struct rts_worker *worker) {
    uint64_t end_ns = gc_now_ns() + RIPE_NS;
    do {
        if (!rts_inbox_is_empty(&worker->pinned_inbox) || !rts_shared_inbox_is_empty())
            return true;
        gc_safepoint();
        gc_spin_pause();
    } while (gc_now_ns() < end_ns);
    return false;
}

// A local peer that the worker's writes have woken may be waiting for this CPU. Spinning would
// delay the very input that the search is waiting for.
static void yield_to_io_peers(struct rts_worker *worker) {
    if (worker->loop.active_handles <= 1) // Only `wakeup`.
        return;
    uint64_t start_ns = gc_now_ns();
    if (start_ns < worker->next_yield_ns)
        return;
    sched_yield();
    uint64_t yield_ns = gc_now_ns() - start_ns;
    if (yield_ns > LONG_YIELD_NS)
        worker->next_yield_ns = gc_max(worker->next_yield_ns, gc_excess(start_ns, YIELD_BURST_NS)) +
                                LONG_YIELD_COST * yield_ns;
}

static bool may_search(struct rts_worker *worker) {
    int awake = rts_peek(&rts_parking.awake);
    if (worker->id == 0 || awake < 2)
        return false;
    return worker->searching || (awake <= rts_peek(&rts_parking.limit) &&
                                 rts_peek(&rts_parking.searching) <= rts_workers.cpus / 2);
}

bool rts_search(struct rts_worker *worker) {
    if (!may_search(worker))
        return false;
    rts_parking_set_searching(worker, true);
    rts_meter_switch(&worker->meter, RTS_SEARCHING);
    // On one CPU, nothing new can turn up while this thread spins.
    for (int round = rts_workers.cpus > 1 ? ROUNDS : 1; round > 0; round--) {
        bool may_steal = worker->woken_to_search || rts_sharing_pays();
        struct sighting seen = sight(may_steal ? rts_find_victim(worker) : NULL);
        yield_to_io_peers(worker);
        if (spin(worker))
            return true;
        if (steal(worker, seen, &worker->queue_counters.search_steals)) {
            worker->stole_ns = gc_now_ns();
            return true;
        }
        rts_worker_poll(worker);
        if (worker->readied)
            return true;
    }
    return false;
}

void rts_search_end(struct rts_worker *worker) {
    worker->woken_to_search = false;
    if (!worker->searching)
        return;
    rts_parking_set_searching(worker, false);
    // Nobody was woken while this worker searched, so it passes the search on.
    if (!rts_shared_inbox_is_empty())
        rts_wake_searcher();
    else if (rts_find_victim(worker))
        rts_offer_work();
}

void rts_steal_judge(struct rts_worker *worker) {
    if (worker->stole_ns)
        rts_judge_sharing(worker->meter.now_ns - worker->stole_ns >= WORTHWHILE_NS);
    worker->stole_ns = 0;
}

void rts_report_stranded(struct rts_worker *victim) {
    rts_poke(&stranded, victim);
}

void rts_steal_stranded(struct rts_worker *thief) {
    struct rts_worker *victim = rts_peek(&stranded);
    if (!victim || !atomic_compare_exchange_strong(&stranded, &victim, NULL) || victim == thief)
        return;
    struct rts_queue_counters *counters = &thief->queue_counters;
    if (!rts_queues_stealable(victim))
        rts_count(&counters->balance_empty_count, 1);
    else if (!steal(thief, sight(victim), &counters->balance_steals))
        rts_count(&counters->balance_lost_count, 1);
}
