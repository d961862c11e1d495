// The threads that allocate, and how they are stopped.
//
// BDWGC stops a thread with a signal and restarts it with another, and waits for an answer to each.
// Most threads need neither: they are asleep, or reach a safepoint within microseconds. Such a
// thread parks, the collector holds it there with one atomic operation, and BDWGC is told that it
// is blocked. Signals are left for the threads that are busy with something long.
#include "gc/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/failure.h"
#include "gc/marker.h"
#include "gc/mode.h"
#include "gc/safepoint.h"

#define SAFEPOINT_WAIT_NS (100 * GC_MICROSECOND)
// Covers the collection of a small heap; waking a sleeper takes about as long again.
#define SPIN_IN_PAUSE_NS (100 * GC_MICROSECOND)
#define SPIN_IN_TIMED_PAUSE_NS (2 * GC_MILLISECOND)
#define SPIN_FOR_LOCK_NS (20 * GC_MICROSECOND)
#define MOST_YIELDS 400

atomic_bool gc_stop_requested;
_Thread_local struct gc_thread *gc_this_thread;

static pthread_key_t exit_key;
static atomic_uint lock_waiters;

// Under the allocator's lock.
static struct gc_thread *threads;
static uint64_t time_to_stop_ns;

// A worker counts itself in and then looks at `offered`; the collector clears that and then looks
// at the count. The rest is written by the collector, before it sets `offered`.
static struct {
    atomic_bool offered;
    atomic_uint workers;
    void (*run)(struct gc_thread *thread, void *context);
    void *context;
} job;

// Only held threads and the collector take this mutex, so no signal stops a thread that has it.
static pthread_mutex_t restart_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t restarted = PTHREAD_COND_INITIALIZER;

static void forget_thread(void *record) {
    struct gc_thread *thread = record;
    gc_this_thread = NULL;
    memset(gc_runs, 0, sizeof gc_runs);
    gc_lock();
    *(thread->previous != NULL ? &thread->previous->next : &threads) = thread->next;
    if (thread->next != NULL)
        thread->next->previous = thread->previous;
    gc_unlock();
    if (thread->assist_marker != NULL)
        gc_marker_destroy(thread->assist_marker);
    free(thread);
}

void gc_threads_init(void) {
    int error = pthread_key_create(&exit_key, forget_thread);
    if (error != 0)
        gc_fail("Cannot create the collector's thread key: %s.", strerror(error));
}

void gc_threads_after_fork(void) {
    threads = gc_this_thread;
    if (gc_this_thread != NULL) {
        gc_this_thread->next = gc_this_thread->previous = NULL;
        gc_this_thread->id = pthread_self();
    }
    lock_waiters = job.workers = 0;
    job.offered = false;
    gc_stop_requested = false;
    pthread_mutex_init(&restart_mutex, NULL);
    pthread_cond_init(&restarted, NULL);
}

static bool is_registered(GC_thread thread) {
    return thread != NULL && !(thread->flags & FINISHED);
}

static void remember_thread(void) {
    struct gc_thread *thread = calloc(1, sizeof *thread);
    if (thread == NULL)
        return;
    thread->id = pthread_self();
    gc_lock();
    if (is_registered(GC_lookup_thread(thread->id))) {
        thread->next = threads;
        if (threads != NULL)
            threads->previous = thread;
        gc_this_thread = threads = thread;
    }
    gc_unlock();
    if (gc_this_thread != NULL)
        pthread_setspecific(exit_key, thread);
    else
        free(thread);
}

struct gc_thread *gc_thread_self(void) {
    if (__builtin_expect(gc_this_thread == NULL, 0) && GC_is_initialized)
        remember_thread();
    return gc_this_thread;
}

struct gc_thread *gc_threads(void) {
    return threads;
}

static bool change_state(struct gc_thread *thread, enum gc_thread_state from,
                         enum gc_thread_state to) {
    return atomic_compare_exchange_strong(&thread->state, &from, to);
}

struct gc_marker *gc_thread_marker(struct gc_thread *thread) {
    if (thread->assist_marker == NULL)
        thread->assist_marker = gc_marker_create();
    return thread->assist_marker;
}

void gc_threads_offer_job(void (*run)(struct gc_thread *thread, void *context), void *context) {
    job.run = run;
    job.context = context;
    job.offered = true;
}

void gc_threads_withdraw_job(void) {
    job.offered = false;
    while (job.workers > 0)
        sched_yield();
}

static void do_offered_job(struct gc_thread *thread) {
    if (!job.offered)
        return;
    job.workers++;
    if (job.offered && thread->state == GC_THREAD_HELD)
        job.run(thread, job.context);
    job.workers--;
}

// Spins while a wait is young. In incremental mode that is for the length of a pause, because a
// sleeper may be woken on the collector's CPU and then waits out a time slice there. It yields, in
// case the collector needs this very CPU.
static bool spin(uint64_t start_ns, uint64_t busy_ns) {
    uint64_t waited_ns = gc_now_ns() - start_ns;
    if (waited_ns >= (gc_mode == GC_MODE_INCREMENTAL ? SPIN_IN_TIMED_PAUSE_NS : busy_ns))
        return false;
    if (gc_this_thread != NULL)
        do_offered_job(gc_this_thread);
    if (waited_ns < busy_ns)
        gc_spin_pause();
    else
        sched_yield();
    return true;
}

static void wait_while_held(struct gc_thread *thread) {
    if (thread->state != GC_THREAD_HELD)
        return;
    pthread_mutex_lock(&restart_mutex);
    while (thread->state == GC_THREAD_HELD)
        pthread_cond_wait(&restarted, &restart_mutex);
    pthread_mutex_unlock(&restart_mutex);
}

// Its caller's frame, which has the registers, is the last that a collector scans.
__attribute__((noinline)) static void *park(struct gc_thread *thread, void *(*wait)(void *),
                                            void *argument) {
    thread->parked_stack = __builtin_frame_address(0);
    atomic_store_explicit(&thread->needs_signal, false, memory_order_relaxed);
    // Pairs with the exchange in hold(): the collector sees all that this thread wrote.
    atomic_store_explicit(&thread->state, GC_THREAD_PARKED, memory_order_release);
    void *result = wait(argument);
    int wait_errno = errno;
    while (!change_state(thread, GC_THREAD_PARKED, GC_THREAD_RUNNING))
        wait_while_held(thread);
    errno = wait_errno;
    return result;
}

__attribute__((noinline)) static void *call_parked(struct gc_thread *thread, void *(*wait)(void *),
                                                   void *argument) {
    if (thread == NULL || thread->state != GC_THREAD_RUNNING)
        return wait(argument);
    __builtin_unwind_init();
    void *result = park(thread, wait, argument);
    GC_reachable_here(argument); // Also rules out a tail call, which would drop this frame.
    return result;
}

void *gc_call_blocking(void *(*wait)(void *), void *argument) {
    return call_parked(gc_thread_self(), wait, argument);
}

// The collector holds a parked thread within SAFEPOINT_WAIT_NS, or else signals it. Only a thread
// that was running spins: one that has just woken would take the CPU from it, or from the
// collector.
static void *wait_for_restart(void *record) {
    struct gc_thread *thread = record;
    uint64_t start_ns = gc_now_ns();
    while (gc_stop_requested || thread->state == GC_THREAD_HELD) {
        if (spin(start_ns, SPIN_IN_PAUSE_NS))
            continue;
        if (thread->state == GC_THREAD_HELD)
            break;
        sched_yield();
    }
    return NULL;
}

void gc_safepoint_wait(void) {
    if (gc_thread_self() != NULL)
        call_parked(gc_this_thread, wait_for_restart, gc_this_thread);
}

static void *wait_for_lock(void *unused) {
    for (uint64_t start_ns = gc_now_ns(); pthread_mutex_trylock(&GC_allocate_ml) != 0;) {
        if (!spin(start_ns, SPIN_FOR_LOCK_NS)) {
            pthread_mutex_lock(&GC_allocate_ml);
            break;
        }
    }
    return unused;
}

void gc_hook_wait_for_lock(void) {
    lock_waiters++;
    call_parked(gc_this_thread, wait_for_lock, NULL);
    lock_waiters--;
}

void gc_lock_last(void) {
    for (unsigned yields = 0; lock_waiters > 0 && yields < MOST_YIELDS; yields++)
        sched_yield();
    gc_lock();
}

// Holds a thread if it is parked. False if it is still worth waiting for.
static bool hold(struct gc_thread *thread) {
    if (thread == gc_this_thread || thread->state == GC_THREAD_HELD)
        return true;
    GC_thread known = GC_lookup_thread(thread->id);
    if (!is_registered(known) || known->thread_blocked)
        return true;
    if (!change_state(thread, GC_THREAD_PARKED, GC_THREAD_HELD))
        return thread->needs_signal;
    known->stop_info.stack_ptr = thread->parked_stack;
    known->thread_blocked = TRUE;
    return true;
}

static bool hold_all(void) {
    bool all = true;
    for (struct gc_thread *thread = threads; thread != NULL; thread = thread->next)
        all &= hold(thread);
    return all;
}

void gc_hook_stop_world(void) {
    uint64_t start_ns = gc_now_ns();
    gc_stop_requested = true;
    while (!hold_all() && gc_now_ns() - start_ns < SAFEPOINT_WAIT_NS)
        gc_spin_pause();
    for (struct gc_thread *thread = threads; thread != NULL; thread = thread->next)
        if (thread != gc_this_thread && thread->state == GC_THREAD_RUNNING)
            thread->needs_signal = true;
    GC_stop_world();
    time_to_stop_ns = gc_now_ns() - start_ns;
}

void gc_hook_start_world(void) {
    gc_stop_requested = false;
    GC_start_world();
    for (struct gc_thread *thread = threads; thread != NULL; thread = thread->next) {
        if (thread->state == GC_THREAD_HELD) {
            GC_lookup_thread(thread->id)->thread_blocked = FALSE;
            thread->state = GC_THREAD_PARKED;
        }
    }
    // A thread that saw itself held has either reached its wait, or will look again.
    pthread_mutex_lock(&restart_mutex);
    pthread_mutex_unlock(&restart_mutex);
    pthread_cond_broadcast(&restarted);
}

uint64_t gc_threads_time_to_stop_ns(void) {
    return time_to_stop_ns;
}

int gc_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                     void *argument) {
    return GC_pthread_create(thread, attributes, run, argument);
}

struct join {
    pthread_t thread;
    int error;
};

static void *wait_for_exit(void *argument) {
    struct join *join = argument;
    join->error = GC_pthread_join(join->thread, NULL);
    return NULL;
}

int gc_thread_join(pthread_t thread) {
    struct join join = {thread, 0};
    gc_call_blocking(wait_for_exit, &join);
    return join.error;
}
