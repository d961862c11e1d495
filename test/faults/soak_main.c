// soak_main SEED SECONDS PORT: the C half of soak.py. At each tick it starts jobs of every kind,
// and each job counts its end. A lost message leaves a job open.
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "acton_rts.h"
#include "gc/cleanup.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "test/faults/jobs.h"

#define TICK_SECONDS 0.05
#define PATIENCE_TICKS 600 // For the last jobs to end.
#define STATIONS 16
#define SHELF_SLOTS 512
#define HOPS 100
#define PARCEL_WORDS 24
#define TREE_DEPTH 7

enum kind { RELAYS, TIMERS, TREES, ECHOES, CHILDREN, LOOKUPS, KINDS };
static const char *const kind_names[] = {"relays", "timers",   "trees",
                                         "echoes", "children", "lookups"};
static _Atomic uint64_t started[KINDS], ended[KINDS];

struct parcel {
    uint64_t words[PARCEL_WORDS];
};

// Lives long, so that its shelf is old memory that keeps getting new objects.
struct station {
    struct rts_actor header;
    int number;
    unsigned short seed[3];
    uint64_t sent[STATIONS], received[STATIONS];
    struct parcel **shelf;
};

struct branch {
    struct rts_actor header;
    struct parcel *parcel;
};

struct call {
    struct rts_cont header;
    intptr_t number;
    int sender;
    uint64_t sequence;
    struct parcel *parcel;
    struct rts_message *future;
};
#define CALL(step, ...) RTS_CONT(step, struct call, __VA_ARGS__)

static struct station *stations[STATIONS];
static uint64_t end_ns;
static int port;

static uint32_t draw(void) {
    return (uint32_t)nrand48(((struct station *)rts_self())->seed);
}

static struct parcel *new_parcel(uint64_t first) {
    struct parcel *parcel = gc_alloc(sizeof *parcel);
    for (int i = 0; i < PARCEL_WORDS; i++)
        parcel->words[i] = first + i;
    return parcel;
}

static void check_parcel(const struct parcel *parcel) {
    for (int i = 1; parcel && i < PARCEL_WORDS; i++)
        EXPECT(parcel->words[i] == parcel->words[0] + i);
}

// ---- Relays: parcels pass from station to station, in order ----

static const struct rts_class relay;

static void pass_on(intptr_t hops) {
    struct station *self = rts_self();
    uint32_t next = draw() % STATIONS;
    rts_send(stations[next], CALL(relay, .number = hops, .sender = self->number,
                                  .sequence = self->sent[next]++, .parcel = new_parcel(draw())));
}

RTS_STEP(relay) {
    struct station *self = rts_self();
    struct call *call = closure;
    EXPECT(call->sequence == self->received[call->sender]++);
    struct parcel **slot = &self->shelf[draw() % SHELF_SLOTS];
    check_parcel(*slot);
    check_parcel(*slot = call->parcel);
    if (call->number > 0)
        pass_on(call->number - 1);
    else
        ended[RELAYS]++;
    return rts_done(NULL);
}

// ---- Timers ----

RTS_STEP(ring) {
    check_parcel(((struct call *)closure)->parcel);
    ended[TIMERS]++;
    return rts_done(NULL);
}

// ---- Trees: short-lived actors, some with cleanups, that await their children ----

static void clean_branch(void *branch, void *unused) {
    (void)unused;
    check_parcel(((struct branch *)branch)->parcel);
}

RTS_STEP(add_right) {
    return rts_done((void *)(((struct call *)closure)->number + (intptr_t)argument));
}

RTS_STEP(await_right) {
    return rts_await(CALL(add_right, .number = (intptr_t)argument),
                     ((struct call *)closure)->future);
}

static const struct rts_class count_leaves;

static struct rts_message *grow(intptr_t depth) {
    static const struct rts_class branch_class = {.name = "Branch"};
    struct branch *branch = rts_actor_new(&branch_class, sizeof *branch);
    branch->parcel = new_parcel((uint64_t)depth);
    if (depth == 2)
        gc_cleanup_register(branch, clean_branch);
    return rts_send(branch, CALL(count_leaves, .number = depth));
}

RTS_STEP(count_leaves) {
    intptr_t depth = ((struct call *)closure)->number;
    if (depth == 0)
        return rts_done((void *)1);
    struct rts_message *left = grow(depth - 1);
    return rts_await(CALL(await_right, .future = grow(depth - 1)), left);
}

RTS_STEP(check_tree) {
    EXPECT((intptr_t)argument == 1 << TREE_DEPTH);
    ended[TREES]++;
    return rts_done(NULL);
}

// ---- The ticks ----

static void end_echo(void) {
    ended[ECHOES]++;
}

static void end_child(void) {
    ended[CHILDREN]++;
}

static void end_lookup(void) {
    ended[LOOKUPS]++;
}

RTS_STEP(start_job) {
    enum kind kind = ((struct call *)closure)->number;
    if (kind == RELAYS)
        pass_on(HOPS);
    else if (kind == TIMERS)
        rts_after(draw() % 500 / 1e3, CALL(ring, .parcel = new_parcel(draw())));
    else if (kind == TREES)
        return rts_await(CALL(check_tree), grow(TREE_DEPTH));
    else if (kind == ECHOES)
        job_echo(port, draw(), end_echo);
    else if (kind == CHILDREN)
        job_run_child(draw(), end_child);
    else
        job_use_pool(draw(), end_lookup);
    return rts_done(NULL);
}

RTS_STEP(collect) {
    gc_collect();
    return rts_done(NULL);
}

RTS_STEP(report_when_drained) {
    bool drained = true;
    for (int kind = 0; kind < KINDS; kind++)
        drained &= ended[kind] == started[kind];
    if (!drained && ((struct call *)closure)->number++ < PATIENCE_TICKS) {
        rts_after(TICK_SECONDS, closure);
        return rts_done(NULL);
    }
    for (int kind = 0; kind < KINDS; kind++)
        printf("%s %" PRIu64 " %" PRIu64 "\n", kind_names[kind], started[kind], ended[kind]);
    rts_stop(0);
    return rts_done(NULL);
}

RTS_STEP(tick) {
    static const uint32_t jobs_in_ten_ticks[KINDS] = {150, 200, 20, 5, 2, 10};
    if (gc_now_ns() >= end_ns)
        return rts_continue(CALL(report_when_drained), NULL);
    for (int kind = 0; kind < KINDS; kind++) {
        for (uint32_t jobs = (jobs_in_ten_ticks[kind] + draw() % 10) / 10; jobs > 0; jobs--) {
            started[kind]++;
            rts_send(stations[draw() % STATIONS], CALL(start_job, .number = kind));
        }
    }
    if (draw() % 40 == 0)
        rts_send(stations[draw() % STATIONS], CALL(collect));
    rts_after(TICK_SECONDS, closure);
    return rts_done(NULL);
}

RTS_STEP(begin) {
    job_serve_echoes(port);
    return rts_continue(CALL(tick), NULL);
}

int main(int argc, char **argv) {
    static const struct rts_class station_class = {.name = "Station"};
    rts_init(&argc, argv);
    EXPECT(argc == 4);
    port = (int)strtol(argv[3], NULL, 10);
    unsigned long seed = strtoul(argv[1], NULL, 10);
    end_ns = gc_now_ns() + strtoul(argv[2], NULL, 10) * GC_SECOND;
    for (int i = 0; i < STATIONS; i++) {
        struct station *station = stations[i] = rts_actor_new(&station_class, sizeof *station);
        station->seed[0] = station->number = i;
        station->seed[1] = seed;
        station->seed[2] = seed >> 16;
        station->shelf = gc_alloc(SHELF_SLOTS * sizeof(struct parcel *));
    }
    rts_send(stations[0], CALL(begin));
    return rts_run();
}
