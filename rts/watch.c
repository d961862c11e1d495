// The thread that fires timers and notices workers that are held up.
#include "rts/watch.h"

#include <gc.h>
#include <stdlib.h>
#include <string.h>

#include "gc/collector.h"
#include "rts/crowding.h"
#include "rts/dump.h"
#include "rts/logging.h"
#include "rts/parking.h"
#include "rts/queues.h"
#include "rts/staffing.h"
#include "rts/stealing.h"
#include "rts/thread.h"
#include "rts/timers.h"
#include "rts/width.h"

#define TICK_NS GC_MILLISECOND
#define SLOW_STEPS_PER_TICK 16
#define FINE_STEPS_PER_US 2 // For each awake worker.
#define STALL_NS (10 * GC_MILLISECOND)
#define TICKS_PER_REVIEW 64

// Timers that follow each other more closely than this are fired together.
#define TIMER_SLACK_NS (200 * GC_MICROSECOND)

// What a worker had done at the last tick.
struct observation {
    uint64_t steps;
    uint64_t sleeps;
    uint64_t progress_ns; // When either was last seen to change.
    uint64_t cpu_ns;      // 0 if it was not read.
};

static struct {
    // When the watch looks next, at the latest; 0 while it is looking. Sequentially consistent with
    // the next deadline and the count of awake workers: whoever changes those sees the time and
    // rouses the watch, or the watch sees the change after it has set the time.
    _Atomic uint64_t alarm_ns;
    _Atomic bool ticking;
    _Atomic int workers_left; // Lowered by each as it ends.

    uv_mutex_t lock;
    uv_cond_t bell;
    bool roused; // Under the lock.

    // The watch's own.
    pthread_t thread;
    struct observation *seen; // By worker.
    uint64_t ticks;
    uint64_t tick_ns;
    GC_word collections;
    int extra_workers;
    struct rts_width width;
} watch = {.ticking = true};

static void rouse(void) {
    uv_mutex_lock(&watch.lock);
    watch.roused = true;
    uv_mutex_unlock(&watch.lock);
    uv_cond_signal(&watch.bell);
}

void rts_watch_timer(uint64_t deadline_ns) {
    if (deadline_ns + TIMER_SLACK_NS < atomic_load(&watch.alarm_ns))
        rouse();
}

void rts_watch_workers(void) {
    if (!atomic_load(&watch.ticking) && !atomic_exchange(&watch.ticking, true))
        rouse();
}

static bool is_asleep(struct rts_worker *worker) {
    return rts_peek(&worker->sleep_state) == RTS_ASLEEP;
}

// Adds the worker to `view`, and returns its steps since the last tick.
static uint64_t observe(struct rts_worker *worker, uint64_t now_ns,
                        struct rts_staffing_view *view) {
    struct observation *seen = &watch.seen[worker->id];
    uint64_t steps = rts_peek(&worker->meter.steps), sleeps = rts_peek(&worker->sleeps);
    bool working = sleeps == seen->sleeps && rts_peek(&worker->meter.activity) == RTS_WORKING;
    if (!working || steps != seen->steps)
        seen->progress_ns = now_ns;
    uint64_t new_steps = steps - seen->steps;
    bool slow = working && new_steps < SLOW_STEPS_PER_TICK;
    bool stalled = now_ns - seen->progress_ns >= STALL_NS;
    seen->steps = steps;
    seen->sleeps = sleeps;
    if (stalled != rts_peek(&worker->stalled))
        rts_poke(&worker->stalled, stalled);
    if (is_asleep(worker))
        return new_steps;

    rts_meter_interrupt(&worker->meter); // Its steps may have turned slow in mid-stride.
    view->awake++;
    view->slow += slow;
    view->stalled += stalled;
    if (rts_queues_stealable(worker)) {
        view->actors_wait = true;
        if (seen->progress_ns != now_ns)
            rts_report_stranded(worker);
    }
    return new_steps;
}

// How many CPUs the awake workers have used since the last tick, or all if that is not known.
static double measure_cpus_used(uint64_t elapsed_ns, bool wanted) {
    // Workers stand still during a collection, without being blocked.
    bool known = wanted && watch.collections == GC_get_gc_no();
    watch.collections = GC_get_gc_no();
    uint64_t used_ns = 0;
    for (int id = 1; id <= rts_workers.count; id++) {
        struct rts_worker *worker = rts_workers.all[id];
        uint64_t before_ns = watch.seen[id].cpu_ns;
        bool measured = wanted && !is_asleep(worker);
        watch.seen[id].cpu_ns = measured ? rts_thread_cpu_ns(worker->thread) : 0;
        if (measured) {
            known = known && before_ns;
            used_ns += watch.seen[id].cpu_ns - before_ns;
        }
    }
    return known ? (double)used_ns / (double)elapsed_ns : rts_workers.cpus;
}

static void tick(uint64_t now_ns) {
    struct rts_staffing_view view = {
        .cpus = rts_workers.cpus,
        .actors_wait = !rts_shared_inbox_is_empty(),
        .review = ++watch.ticks % TICKS_PER_REVIEW == 0,
    };
    uint64_t steps = 0, elapsed_ns = now_ns - watch.tick_ns;
    for (int id = 1; id <= rts_workers.count; id++)
        steps += observe(rts_workers.all[id], now_ns, &view);
    bool could_wake = view.actors_wait && view.slow && view.awake < rts_workers.count;
    view.cpus_used = measure_cpus_used(elapsed_ns, could_wake);
    watch.tick_ns = now_ns;

    double rate = (double)(steps * GC_MICROSECOND) / (double)elapsed_ns;
    bool fine = !view.slow && view.awake && rate >= FINE_STEPS_PER_US * view.awake;
    watch.extra_workers = rts_staffing_extra(watch.extra_workers, view);
    rts_parking_set_limit(rts_width_tick(&watch.width, view.cpus, view.awake, fine, rate) +
                          watch.extra_workers);
    if (view.actors_wait)
        rts_wake_searcher();
}

static void *wait_for_alarm(void *unused) {
    uv_mutex_lock(&watch.lock);
    uint64_t alarm_ns = rts_peek(&watch.alarm_ns), now_ns = gc_now_ns();
    if (!watch.roused && alarm_ns == GC_NEVER)
        uv_cond_wait(&watch.bell, &watch.lock);
    else if (!watch.roused && alarm_ns > now_ns)
        uv_cond_timedwait(&watch.bell, &watch.lock, alarm_ns - now_ns);
    watch.roused = false;
    uv_mutex_unlock(&watch.lock);
    return unused;
}

// Whether to go on ticking.
static bool workers_are_awake(void) {
    if (atomic_load(&rts_parking.awake) > 0)
        return true;
    atomic_store(&watch.ticking, false);
    return atomic_load(&rts_parking.awake) > 0;
}

static void set_alarm(uint64_t now_ns) {
    uint64_t tick_ns = workers_are_awake() ? watch.tick_ns + TICK_NS : GC_NEVER;
    uint64_t deadline_ns;
    do {
        deadline_ns = rts_timers_next_deadline();
        atomic_store(&watch.alarm_ns,
                     gc_min(tick_ns, gc_max(deadline_ns, now_ns + TIMER_SLACK_NS)));
    } while (rts_timers_next_deadline() < deadline_ns);
}

static void *run(void *unused) {
    rts_thread_set_name("Watch");
    while (atomic_load(&watch.workers_left) > 0) {
        atomic_store(&watch.alarm_ns, 0);
        uint64_t now_ns = gc_now_ns();
        rts_timers_fire(NULL, now_ns);
        if (now_ns >= watch.tick_ns + TICK_NS)
            tick(now_ns);
        set_alarm(now_ns);
        rts_dump_if_requested(); // After set_alarm(), so that a later request makes it tick again.
        rts_crowding_survey();
        gc_call_blocking(wait_for_alarm, NULL);
    }
    return unused;
}

void rts_watch_init(void) {
    atomic_store(&watch.workers_left, rts_workers.count + 1);
    if (uv_mutex_init(&watch.lock) || uv_cond_init(&watch.bell))
        rts_fatal(NULL, "Out of resources while preparing the timer thread.");
}

void rts_watch_start(void) {
    watch.seen = calloc((size_t)rts_workers.count + 1, sizeof *watch.seen);
    int error = watch.seen ? gc_thread_create(&watch.thread, NULL, run, NULL) : ENOMEM;
    if (error)
        rts_fatal(NULL, "Cannot start the timer thread: %s.", strerror(error));
}

void rts_watch_leave(void) {
    if (atomic_fetch_sub(&watch.workers_left, 1) == 1)
        rouse();
}

void rts_watch_join(void) {
    gc_thread_join(watch.thread);
}
