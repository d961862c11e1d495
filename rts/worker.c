// Creates the workers, and is the loop that each of them runs.
#include "rts/worker.h"

#include <errno.h>
#include <gc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "gc/collector.h"
#include "rts/crash.h"
#include "rts/crowding.h"
#include "rts/dump.h"
#include "rts/logging.h"
#include "rts/parking.h"
#include "rts/pause.h"
#include "rts/queues.h"
#include "rts/runtime.h"
#include "rts/stacks.h"
#include "rts/stealing.h"
#include "rts/thread.h"
#include "rts/timers.h"
#include "rts/turn.h"
#include "rts/watch.h"

struct rts_workers rts_workers;
_Thread_local struct rts_worker *rts_this_worker;

static void *must_have(void *memory) {
    if (!memory)
        rts_fatal(NULL, "Out of memory while creating the workers.");
    return memory;
}

static int opening_id; // The worker whose loop the main thread is opening.

static void check_loop(int status) {
    if (status == UV_EMFILE) {
        struct rlimit files;
        getrlimit(RLIMIT_NOFILE, &files);
        rts_fatal("Raise the limit (ulimit -n), or use fewer workers (--rts-wthreads).",
                  "The limit of %llu open files leaves none for the event loop of worker %d.",
                  (unsigned long long)files.rlim_cur, opening_id);
    }
    if (status)
        rts_fatal(NULL, "Cannot open the event loop of worker %d: %s.", opening_id,
                  strerror(-status));
}

// libuv answers some failed system calls with abort(), and holds no lock that the report needs.
static void on_loop_abort(int signal) {
    (void)signal;
    check_loop(-errno);
}

static void open_loop(struct rts_worker *worker) {
    opening_id = worker->id;
    check_loop(uv_loop_init(&worker->loop));
    check_loop(uv_async_init(&worker->loop, &worker->wakeup, NULL));
    uv_run(&worker->loop, UV_RUN_NOWAIT); // Only this tells the kernel what to wait for.
}

static struct rts_worker *new_worker(int id) {
    // Scanned, because queued actors and open handles may be reachable from here alone.
    char *memory = must_have(GC_malloc_uncollectable(sizeof(struct rts_worker) + RTS_CACHE_LINE));
    struct rts_worker *worker = (void *)(memory + -(uintptr_t)memory % RTS_CACHE_LINE);
    worker->id = id;
    worker->meter.stride = 1;
    worker->scheduling_delay = must_have(calloc(1, sizeof *worker->scheduling_delay));
    rts_deque_init(&worker->backlog);
    rts_deque_init(&worker->events);
    open_loop(worker);
    return worker;
}

void rts_workers_create(int count, int cpus) {
    rts_workers.all = must_have(calloc((size_t)count + 1, sizeof(struct rts_worker *)));
    // Acton's libuv would give each loop two io_uring rings and a kernel thread, which doubles the
    // cost of a worker and is of no use to Acton's blocking file calls. It reads this only once.
    bool chosen = getenv("UV_USE_IO_URING");
    setenv("UV_USE_IO_URING", "0", false);
    struct sigaction on_abort;
    bool catching =
        !sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_loop_abort}, &on_abort);
    for (int id = 0; id <= count; id++)
        rts_workers.all[id] = new_worker(id);
    if (catching)
        sigaction(SIGABRT, &on_abort, NULL);
    if (!chosen)
        unsetenv("UV_USE_IO_URING");
    rts_workers.count = count;
    rts_workers.cpus = cpus < count ? cpus : count;
    rts_this_worker = rts_workers.all[0];
    rts_parking_set_limit(rts_workers.cpus);
}

void rts_workers_interrupt(void) {
    for (int id = 0; id <= rts_workers.count; id++)
        rts_meter_interrupt(&rts_workers.all[id]->meter);
    for (int id = 0; id <= rts_workers.count; id++)
        uv_async_send(&rts_workers.all[id]->wakeup);
}

void rts_worker_poll(struct rts_worker *worker) {
    uv_run(&worker->loop, UV_RUN_NOWAIT);
    if (rts_peek(&worker->io_load) != worker->loop.active_handles)
        rts_poke(&worker->io_load, worker->loop.active_handles);
}

// Queues all that has become ready outside this worker's own turns.
static void gather(struct rts_worker *worker) {
    rts_meter_switch(&worker->meter, RTS_WORKING);
    if (rts_worker_is_shared(worker)) {
        rts_timers_fire(worker, worker->meter.now_ns);
        rts_steal_stranded(worker);
    }
    rts_worker_poll(worker);
    rts_queues_gather(worker);
    if (!RTS_CFG_THREADS) {
        rts_crowding_survey();
        rts_dump_if_requested();
    }
}

static void rest(struct rts_worker *worker) {
    worker->spare_handlers = NULL; // Their saved registers would keep garbage alive.
    rts_queues_tidy(worker);
    rts_park(worker);
}

static void work(struct rts_worker *worker) {
    while (rts_pause_wait(worker), !rts_is_stopping()) {
        gather(worker);
        if (rts_queues_are_empty(worker)) {
            if (!rts_search(worker))
                rest(worker);
            continue;
        }
        rts_search_end(worker);
        rts_run_slice(worker);
        rts_steal_judge(worker);
        if (rts_is_surplus(worker) && rts_queues_hand_off(worker))
            rest(worker);
    }
    rts_meter_switch(&worker->meter, RTS_ABSENT);
    if (RTS_CFG_THREADS)
        rts_watch_leave();
}

static void *run_thread(void *argument) {
    struct rts_worker *worker = rts_this_worker = argument;
    char name[sizeof "Worker -2147483648"];
    snprintf(name, sizeof name, "Worker %d", worker->id);
    rts_thread_set_name(name);
    rts_crash_prepare_thread();
    rts_parking_join();
    work(worker);
    return NULL;
}

static void start_threads(void) {
    rts_watch_init();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, rts_get_stack_bytes(1));
    for (int id = 1; id <= rts_workers.count; id++) {
        struct rts_worker *worker = rts_workers.all[id];
        int error = gc_thread_create(&worker->thread, &attributes, run_thread, worker);
        if (error)
            rts_fatal("Use fewer workers (--rts-wthreads), or allow more threads (ulimit -u, "
                      "pids.max) or address space (ulimit -v).",
                      "Cannot start worker %d: %s.", id, strerror(error));
    }
    pthread_attr_destroy(&attributes);
    rts_watch_start();
}

static void join_threads(void) {
    rts_watch_join();
    for (int id = 1; id <= rts_workers.count; id++)
        gc_thread_join(rts_workers.all[id]->thread);
}

void rts_workers_run(void) {
    if (RTS_CFG_THREADS)
        start_threads();
    work(rts_workers.all[0]);
    if (RTS_CFG_THREADS)
        join_threads();
}

int rts_worker_count(void) {
    return rts_workers.count;
}

int rts_worker_id(void) {
    return rts_this_worker ? rts_this_worker->id : -1;
}
