// A worker: a thread with its run queues and its libuv loop.
#pragma once

#include <pthread.h>
#include <uv.h>

#include "rts/deque.h"
#include "rts/inbox.h"
#include "rts/meter.h"
#include "rts/queue_counters.h"

#define RTS_ANY_WORKER (-1) // The affinity of an actor that is not pinned.

// See rts/parking.h.
enum rts_sleep_state { RTS_AWAKE, RTS_ASLEEP, RTS_WOKEN_TO_SEARCH };

struct rts_worker {
    // Written by the worker only, and read by others only where atomic.
    int id;
    struct rts_actor *running;          // NULL outside a turn.
    struct rts_actor *readied;          // By the current commit or poll, newest first.
    struct rts_handler *handler;        // The innermost, or NULL; see rts/handler.h.
    struct rts_handler *spare_handlers; // For a language that pools them; dropped before a sleep.
    void *language_context;             // Scanned. Set by the main thread before the workers start.
    int untimed_readies;                // How many actors to make ready before one is timed.
    bool searching;                     // Counted as such; see rts/parking.h.
    bool woken_to_search;               // And has found nothing since.
    int last_victim;
    uint64_t stole_ns;         // When it stole the work of this slice, or 0.
    uint64_t next_yield_ns;    // The earliest time at which a search yields the CPU.
    struct rts_actor *flooder; // Has sent to a very long mailbox since the last checkpoint.
    _Atomic uint64_t actors_created, messages_delivered, messages_ended, unhandled_exceptions;
    _Atomic uint64_t sleeps, pinned_queue_length;
    struct rts_meter meter;
    struct gc_histogram *scheduling_delay; // These two are off the heap, where nothing scans them.
    char *read_buffer;

    // The same, and used by rts/queues.c alone.
    int source;              // The queue that the running chain came from.
    bool took_fresh;         // Since the last checkpoint.
    int64_t fresh_from;      // The backlog's first position that was filled in this slice.
    int tree_slices;         // How many slices in a row have kept that position.
    uint64_t slice_end_ns;   // After this no chain starts.
    uint64_t chain_start_ns; // When an actor was last taken from the front of a queue.
    uint64_t chain_start_steps;
    struct rts_actor *first_pinned, *last_pinned;

    // Pushed by the worker, and taken by any.
    _Alignas(RTS_CACHE_LINE) struct rts_deque backlog; // Made ready by other actors.
    struct rts_deque events;                           // Made ready by I/O, timers or threads.

    // Written by any thread.
    _Alignas(RTS_CACHE_LINE) struct rts_inbox pinned_inbox;
    _Atomic uint64_t pinned_inbox_length;
    _Atomic enum rts_sleep_state sleep_state;
    _Atomic unsigned io_load; // Active handles as of the last poll, plus those promised since.
    _Atomic bool stalled;     // In a long step, says the watch.

    _Alignas(RTS_CACHE_LINE) uv_loop_t loop;
    uv_async_t wakeup;
    pthread_t thread;

    // Written by the worker only, and rarely.
    _Alignas(RTS_CACHE_LINE) struct rts_queue_counters queue_counters;
};

// Written by rts_workers_create().
extern struct rts_workers {
    struct rts_worker **all; // From 0 to `count`.
    int count;
    int cpus; // At most `count`.
} rts_workers;

// NULL on other threads.
extern _Thread_local struct rts_worker *rts_this_worker __attribute__((tls_model("initial-exec")));

// Whether the worker runs actors that are not pinned.
static inline bool rts_worker_is_shared(const struct rts_worker *worker) {
    return worker->id != 0 || !RTS_CFG_THREADS;
}

// Makes the calling thread worker 0, and the loops of `count` more.
void rts_workers_create(int count, int cpus);

// Starts their threads, works as worker 0 until the runtime stops, and joins them.
void rts_workers_run(void);

// Has every worker look at the reasons to interrupt, before its next step. Safe in a signal
// handler.
void rts_workers_interrupt(void);

// Runs the I/O callbacks that are due, without waiting. On the worker.
void rts_worker_poll(struct rts_worker *worker);
