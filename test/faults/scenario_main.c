// scenario_main NAME [ARGUMENT]: a program in one of the situations that test_scenarios.py needs.
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "acton_rts.h"
#include "gc/cleanup.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "test/faults/jobs.h"

#define LANES 3

struct node {
    struct rts_actor header;
    struct node *peer;
    int number;
};

struct call {
    struct rts_cont header;
    struct node *node;
};
#define CALL(step, ...) RTS_CONT(step, struct call, __VA_ARGS__)

static const char *parameter;

static struct node *new_node(void) {
    static const struct rts_class node_class = {.name = "Node"};
    return rts_actor_new(&node_class, sizeof(struct node));
}

static void say(const char *line) {
    puts(line);
    fflush(stdout);
}

// ---- Jobs, one after another in each lane, against an actor that collects ----

static void (*job)(uint32_t number, void (*ended)(void));
static atomic_int jobs_started, jobs_ended;
static int jobs_wanted;

static void end_job(void);

static void start_job(void) {
    int number = jobs_started++;
    if (number < jobs_wanted)
        job((uint32_t)number, end_job);
}

static void end_job(void) {
    if (++jobs_ended == jobs_wanted) {
        printf("%d %llu\n", jobs_wanted, (unsigned long long)gc_get_info().collections);
        rts_stop(0);
    }
    start_job();
}

RTS_STEP(open_lane) {
    start_job();
    return rts_done(NULL);
}

RTS_STEP(move_to_lane) {
    EXPECT(rts_pin(((struct node *)rts_self())->number));
    return rts_continue(CALL(open_lane), NULL);
}

// Some collections are forced, and the others are of the mode's own kind.
RTS_STEP(collect_for_ever) {
    if (jobs_ended % 16 < 12)
        gc_collect();
    for (int i = 0; i < 1000; i++)
        memset(gc_alloc(200), 0x5A, 200);
    rts_send(rts_self(), closure);
    return rts_done(NULL);
}

// Spends its time where a stop finds it holding one of malloc's locks, which fork() wants.
static void *use_malloc(void *unused) {
    while (jobs_ended < jobs_wanted) {
        void *volatile memory = malloc(50000);
        free(memory);
    }
    return unused;
}

static void run_jobs(void (*kind)(uint32_t, void (*)(void))) {
    job = kind;
    jobs_wanted = (int)strtol(parameter, NULL, 10);
    for (int lane = 1; lane <= LANES; lane++) {
        struct node *node = new_node();
        node->number = lane;
        rts_send(node, CALL(move_to_lane));
    }
    rts_send(new_node(), CALL(collect_for_ever));
    pthread_t thread;
    EXPECT(gc_thread_create(&thread, NULL, use_malloc, NULL) == 0);
}

static void children(void) {
    run_jobs(job_run_child);
}

static void pool(void) {
    run_jobs(job_use_pool);
}

// ---- Waiting ----

RTS_STEP(serve) {
    job_serve_echoes(0);
    say("ready");
    return rts_done(NULL);
}

static void idle(void) {
    rts_send(new_node(), CALL(serve));
}

static void never_called(uv_fs_t *request) {
    (void)request;
    abort();
}

// Opens a FIFO that nobody writes to.
static void stuck_pool(void) {
    static uv_fs_t request;
    EXPECT(uv_fs_open(rts_loop(), &request, parameter, O_RDONLY, 0, never_called) == 0);
    say("ready");
    printf("left in the buffer");
}

// ---- Deadlock ----

RTS_STEP(nothing) {
    return rts_done(NULL);
}

RTS_STEP(ask_peer) {
    return rts_await(CALL(nothing), rts_send(((struct node *)rts_self())->peer, CALL(nothing)));
}

RTS_STEP(spin) {
    say("ready");
    for (;;)
        gc_now_ns();
}

// Actors -11, -12 and -13 await each other, and -14 awaits them. Nothing else refers to them.
static void deadlock(void) {
    struct node *nodes[4];
    for (int i = 0; i < 4; i++)
        nodes[i] = new_node();
    for (int i = 0; i < 4; i++) {
        nodes[i]->peer = nodes[i < 3 ? (i + 1) % 3 : 0];
        rts_send(nodes[i], CALL(ask_peer));
    }
    say("ready");
}

// A line of actors awaits -11, which never ends its step.
static void endless_step(void) {
    struct node *last = new_node();
    rts_send(last, CALL(spin));
    for (long left = strtol(parameter, NULL, 10); left > 0; left--) {
        struct node *node = new_node();
        node->peer = last;
        rts_send(last = node, CALL(ask_peer));
    }
}

// ---- Cleanups ----

#define DROPPED 10000

static atomic_int cleanups[DROPPED], cleaned;

RTS_STEP(clean_up) {
    struct node *self = rts_self();
    EXPECT(rts_worker_id() == self->number % rts_worker_count() + 1);
    EXPECT(cleanups[self->number]++ == 0);
    if (++cleaned == DROPPED - 20) { // The collector is conservative: a few may be held by chance.
        say("cleaned");
        rts_stop(0);
    }
    return rts_done(NULL);
}

static void request_clean_up(void *node, void *unused) {
    (void)unused;
    EXPECT(rts_worker_id() == 0 && !rts_self());
    rts_send(node, CALL(clean_up));
}

RTS_STEP(pin_and_be_dropped) {
    struct node *self = rts_self();
    rts_pin(self->number % rts_worker_count() + 1);
    self->peer = self->number % 2 ? self : NULL;
    gc_cleanup_register(self, request_clean_up);
    return rts_done(NULL);
}

static void dropped_actors(void) {
    for (int i = 0; i < DROPPED; i++) {
        struct node *node = new_node();
        node->number = i;
        rts_send(node, CALL(pin_and_be_dropped));
    }
}

// ---- Memory ----

#define CHAINS 500

static void **volatile chains[CHAINS];

// In many chains of a mebibyte, so that a stale pointer keeps little.
static void keep_mib(int count) {
    for (int i = 0; i < CHAINS; i++) {
        chains[i] = NULL;
        for (int links = 0; i < count && links < 4096; links++) {
            void **link = gc_alloc_exact(256);
            *link = (void *)chains[i];
            chains[i] = link;
        }
    }
}

RTS_STEP(build_and_drop) {
    keep_mib(CHAINS);
    keep_mib(0);
    return rts_continue(CALL(serve), NULL);
}

static void burst(void) {
    rts_send(new_node(), CALL(build_and_drop));
}

RTS_STEP(keep_and_litter) {
    keep_mib((int)strtol(parameter, NULL, 10));
    for (int i = 0; i < 600 * 4096; i++)
        *(volatile char *)gc_alloc_exact(256) = 1;
    say("ready");
    return rts_done(NULL);
}

static void keep(void) {
    rts_send(new_node(), CALL(keep_and_litter));
}

static void leak(void) {
    keep_mib((int)strtol(parameter, NULL, 10));
    say("ready");
}

RTS_STEP(ask_too_much) {
    return rts_done(gc_realloc(gc_alloc(8), strtoull(parameter, NULL, 0)));
}

static void absurd(void) {
    rts_send(new_node(), CALL(ask_too_much));
}

static const struct {
    const char *name;
    void (*begin)(void);
} scenarios[] = {
    {"children", children},
    {"pool", pool},
    {"idle", idle},
    {"stuck-pool", stuck_pool},
    {"deadlock", deadlock},
    {"endless-step", endless_step},
    {"dropped-actors", dropped_actors},
    {"burst", burst},
    {"keep", keep},
    {"leak", leak},
    {"absurd", absurd},
};

int main(int argc, char **argv) {
    rts_init(&argc, argv);
    EXPECT(argc > 1);
    parameter = argv[2];
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].begin();
            return rts_run();
        }
    }
    rts_fatal(NULL, "There is no scenario %s.", argv[1]);
}
