// Where ready actors wait, and which one runs next.
#include "rts/queues.h"

#include "rts/parking.h"

// A busy worker looks at its timers and I/O this often. Longer slices keep fewer actors of a tree
// alive; shorter ones are more punctual.
#define SLICE_NS (200 * GC_MICROSECOND)

// Chains that never end are cut so that the whole backlog gets a turn in about this time.
#define ROUND_NS GC_MILLISECOND
#define SHORTEST_CHAIN_NS (10 * GC_MICROSECOND)

// A chain that leaves this many fresh actors, behind a backlog this long, may have more slices.
#define LEAST_TREE_ACTORS 8
#define LONG_BACKLOG 256
#define MOST_TREE_SLICES 15

// A chain that I/O or a timer started runs on until it exceeds one of these.
#define REQUEST_STEPS 64
#define REQUEST_NS GC_MILLISECOND

// Prime, so that the samples do not keep falling on the same actor of a cycle.
#define READIES_PER_SAMPLE 251

// Stamps count in units of 64 ns, so that 32 bits last for over four minutes.
#define STAMP_SHIFT 6

enum source { SOURCE_PINNED, SOURCE_EVENTS, SOURCE_BACKLOG, SOURCES };

_Alignas(RTS_CACHE_LINE) struct rts_shared_inbox rts_shared_inbox;

static uint32_t stamp_now(void) {
    return (uint32_t)(gc_now_ns() >> STAMP_SHIFT) | 1;
}

void rts_queues_end_timing(struct rts_worker *worker, struct rts_actor *actor) {
    uint32_t waited = stamp_now() - actor->ready_stamp;
    gc_histogram_add(worker->scheduling_delay, (uint64_t)waited << STAMP_SHIFT);
    rts_count_wait(&worker->queue_counters, (uint64_t)waited << STAMP_SHIFT);
    actor->ready_stamp = 0;
}

static void send_away(struct rts_actor *actor) {
    if (actor->affinity == RTS_ANY_WORKER) {
        rts_inbox_push(&rts_shared_inbox.events, actor);
        rts_wake_searcher();
        return;
    }
    struct rts_worker *home = rts_workers.all[actor->affinity];
    atomic_fetch_add_explicit(&home->pinned_inbox_length, 1, memory_order_relaxed);
    rts_inbox_push(&home->pinned_inbox, actor);
    rts_wake(home);
}

void rts_ready_slowly(struct rts_worker *worker, struct rts_actor *actor) {
    static _Thread_local int untimed_outside;
    int *untimed = worker ? &worker->untimed_readies : &untimed_outside;
    if (*untimed == 0) {
        actor->ready_stamp = stamp_now();
        *untimed = READIES_PER_SAMPLE;
    }
    if (worker && rts_may_run(worker, actor)) {
        rts_ready(worker, actor);
    } else {
        --*untimed;
        send_away(actor);
    }
}

static void append_pinned(struct rts_worker *worker, struct rts_actor *actor) {
    actor->next = NULL;
    if (worker->first_pinned)
        GC_STORE(worker->last_pinned->next, actor);
    else
        worker->first_pinned = actor;
    worker->last_pinned = actor;
    rts_count(&worker->pinned_queue_length, 1);
}

// Queues each of `actors` in turn: in `deque`, unless it is pinned.
static void enqueue(struct rts_worker *worker, struct rts_deque *deque, struct rts_actor *actors) {
    while (actors) {
        struct rts_actor *actor = actors;
        actors = actor->next;
        actor->next = NULL; // A stale link would keep an actor alive.
        if (actor->affinity == RTS_ANY_WORKER)
            rts_deque_push(deque, actor);
        else
            append_pinned(worker, actor);
    }
}

static struct rts_actor *take_readied(struct rts_worker *worker) {
    struct rts_actor *actors = worker->readied;
    worker->readied = NULL;
    return actors;
}

void rts_queues_share(struct rts_worker *worker) {
    // Newest first, so that they come off the backlog in the order of the sends.
    enqueue(worker, &worker->backlog, take_readied(worker));
    if (rts_deque_length(&worker->backlog))
        rts_offer_work();
}

void rts_queues_put_back(struct rts_worker *worker, struct rts_actor *actor) {
    actor->next = NULL;
    if (rts_may_run(worker, actor))
        enqueue(worker, &worker->backlog, actor);
    else
        send_away(actor);
}

void rts_queues_gather(struct rts_worker *worker) {
    if (rts_worker_is_shared(worker)) {
        enqueue(worker, &worker->events, rts_inbox_take(&rts_shared_inbox.events));
        enqueue(worker, &worker->backlog, rts_inbox_take(&rts_shared_inbox.backlog));
    }
    enqueue(worker, &worker->events, rts_actors_reverse(take_readied(worker)));
}

static struct rts_actor *take_pinned(struct rts_worker *worker) {
    struct rts_actor *arrived = rts_inbox_take(&worker->pinned_inbox);
    if (arrived) {
        uint64_t before = rts_peek(&worker->pinned_queue_length);
        enqueue(worker, NULL, arrived);
        atomic_fetch_sub_explicit(&worker->pinned_inbox_length,
                                  rts_peek(&worker->pinned_queue_length) - before,
                                  memory_order_relaxed);
    }
    struct rts_actor *actor = worker->first_pinned;
    if (!actor)
        return NULL;
    worker->first_pinned = actor->next;
    if (!actor->next)
        worker->last_pinned = NULL;
    rts_count(&worker->pinned_queue_length, -1);
    return actor;
}

static struct rts_actor *take_from_source(struct rts_worker *worker) {
    if (worker->source == SOURCE_PINNED)
        return take_pinned(worker);
    return rts_deque_take_oldest(worker->source == SOURCE_EVENTS ? &worker->events
                                                                 : &worker->backlog);
}

static struct rts_actor *start_chain(struct rts_worker *worker) {
    if (rts_meter_is_due(&worker->meter))
        rts_meter_update(&worker->meter);
    if (worker->meter.now_ns >= worker->slice_end_ns)
        return NULL;
    worker->chain_start_ns = worker->meter.now_ns;
    worker->chain_start_steps = rts_peek(&worker->meter.steps);
    for (int i = 0; i < SOURCES; i++) {
        struct rts_actor *actor = take_from_source(worker);
        if (actor) {
            if (rts_queues_stealable(worker))
                rts_offer_work();
            return actor;
        }
        worker->source = (worker->source + 1) % SOURCES;
    }
    return NULL;
}

struct rts_actor *rts_queues_choose(struct rts_worker *worker, bool newest) {
    if (worker->readied) {
        struct rts_actor **link = &worker->readied;
        while (!newest && (*link)->next)
            link = &(*link)->next;
        struct rts_actor *actor = *link;
        GC_STORE(*link, actor->next);
        rts_queues_share(worker);
        return actor;
    }
    if (rts_peek(&worker->backlog.bottom) > worker->fresh_from) {
        struct rts_actor *actor = rts_deque_pop_newest(&worker->backlog);
        if (actor) {
            worker->took_fresh = true;
            return actor;
        }
    }
    return start_chain(worker);
}

// To leave a tree half done and start on the oldest actor opens another tree. With a long backlog
// that keeps so many actors alive that they no longer fit in a cache.
static bool should_finish_tree(struct rts_worker *worker) {
    return worker->source == SOURCE_BACKLOG && worker->tree_slices < MOST_TREE_SLICES &&
           rts_peek(&worker->backlog.bottom) - worker->fresh_from >= LEAST_TREE_ACTORS &&
           rts_deque_length(&worker->backlog) >= LONG_BACKLOG && !worker->first_pinned &&
           rts_inbox_is_empty(&worker->pinned_inbox) && !rts_deque_length(&worker->events);
}

void rts_queues_begin_slice(struct rts_worker *worker) {
    rts_queues_tidy(worker);
    rts_meter_update(&worker->meter);
    worker->slice_end_ns = worker->meter.now_ns + SLICE_NS;
    if (should_finish_tree(worker)) {
        worker->tree_slices++;
        return;
    }
    worker->tree_slices = 0;
    worker->fresh_from = rts_peek(&worker->backlog.bottom);
    worker->source = (worker->source + 1) % SOURCES;
}

bool rts_queues_should_preempt(struct rts_worker *worker) {
    uint64_t now_ns = worker->meter.now_ns;
    uint64_t chain_ns = now_ns - worker->chain_start_ns;
    bool slice_over = now_ns >= worker->slice_end_ns && chain_ns >= SLICE_NS / 2;
    bool took_fresh = worker->took_fresh;
    worker->took_fresh = false;
    bool floods = worker->flooder == worker->running;
    worker->flooder = NULL;
    if (floods)
        return true;
    if (worker->source != SOURCE_BACKLOG) {
        // The chain may be serving a request, which would then wait behind the whole backlog. A
        // system call or a collection alone must not cause that.
        uint64_t steps = rts_peek(&worker->meter.steps) - worker->chain_start_steps;
        return slice_over && (steps > REQUEST_STEPS || chain_ns > REQUEST_NS);
    }
    // One that comes back for fresh actors is finishing work, and cutting it would only add more.
    uint64_t waiting = (uint64_t)rts_deque_length(&worker->backlog);
    return slice_over ||
           (!took_fresh && chain_ns >= SHORTEST_CHAIN_NS && chain_ns * waiting >= ROUND_NS);
}

static void move_all(struct rts_inbox *to, struct rts_deque *from) {
    for (struct rts_actor *actor; (actor = rts_deque_take_oldest(from));)
        rts_inbox_push(to, actor);
}

bool rts_queues_hand_off(struct rts_worker *worker) {
    if (worker->first_pinned || !rts_queues_stealable(worker))
        return false;
    move_all(&rts_shared_inbox.events, &worker->events);
    move_all(&rts_shared_inbox.backlog, &worker->backlog);
    return true; // rts_park() sees to it that a worker comes.
}

void rts_queues_tidy(struct rts_worker *worker) {
    rts_deque_tidy(&worker->backlog);
    rts_deque_tidy(&worker->events);
}
