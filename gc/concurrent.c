// Concurrent cycles: a background thread marks while the program runs.
//
// What the program writes meanwhile is tracked, by the kernel or by a write barrier (Boehm, Demers
// and Shenker, "Mostly Parallel Garbage Collection"). A cycle marks into a second table:
//
//   1. Watch the blocks that held live pointers last time, if that pays. Pause to scan the roots.
//   2. Mark in the background. New objects stay unmarked until they are reached.
//   3. Preclean: scan again what was written meanwhile, until that is little. With a write
//      barrier, each round starts with a pause like the first; see gc/cards.c.
//   4. Pause to scan the roots and the last writes, and mark to the end. If the deadline comes
//      first, keep what is done, let the program run, and go back to 3.
//   5. Find cleanups, sweep and shrink, in the background.
//
// Any thread may cancel the cycle for a full collection. The background thread therefore holds
// either the allocator's lock or `work_mutex` whenever it touches the cycle, and checks `active`
// each time that it takes one.
#include "gc/concurrent.h"

#include <sched.h>
#include <string.h>

#include "gc/arithmetic.h"
#include "gc/assist.h"
#include "gc/cleanup_order.h"
#include "gc/clock.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/failure.h"
#include "gc/generational.h"
#include "gc/mark_pool.h"
#include "gc/mode.h"
#include "gc/roots.h"
#include "gc/service.h"
#include "gc/sizing.h"
#include "gc/sweep.h"
#include "gc/thread.h"
#include "gc/written.h"

// More than a pause can scan; the threads that keep writing then help, and so write less.
#define MANY_WRITTEN_BYTES (2 * GC_MIB)
// Lists some MiB of written pages, so that the cost of starting a drain does not show.
#define LISTING_NS (100 * GC_MICROSECOND)

static struct {
    // Under the allocator's lock. `active` is also read under `work_mutex`.
    atomic_bool active;
    bool marking;
    enum gc_cycle_cause cause;
    uint64_t pause_start_ns;
    uint64_t pause_deadline_ns; // 0 for a pause that only scans the roots.
    uint64_t *spare_marks;

    pthread_t thread;
    atomic_bool has_thread;
    struct gc_marker *marker; // The background thread's.
    uint64_t last_scanned_bytes;
    uint64_t rewritten_bytes; // The most during one round of the last cycle's precleaning.

    _Atomic uint64_t trigger_bytes; // Written under the allocator's lock; UINT64_MAX once reached.
} cycle = {.trigger_bytes = UINT64_MAX};

// Taken after the allocator's lock, never before it.
static pthread_mutex_t work_mutex = PTHREAD_MUTEX_INITIALIZER;

// Taken last of all, and never while the world is stopped.
static pthread_mutex_t request_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t request_made = PTHREAD_COND_INITIALIZER;
static bool requested;

void gc_concurrent_init(void) {
    if (cycle.spare_marks == NULL) // The child of a fork may start tracking anew.
        cycle.spare_marks = gc_heap_reserve_table(GC_MARKS_BYTES_PER_BLOCK);
    cycle.marker = gc_marker_create();
}

static bool is_next_cycle_concurrent(void) {
    return gc_mode == GC_MODE_INCREMENTAL || gc_generational_would_miss_target();
}

bool gc_concurrent_is_in_charge(void) {
    return cycle.active || is_next_cycle_concurrent();
}

void gc_concurrent_set_trigger(void) {
    cycle.trigger_bytes =
        !cycle.marking && is_next_cycle_concurrent() ? gc_plan.trigger_bytes : UINT64_MAX;
}

void gc_concurrent_request(enum gc_cycle_cause cause) {
    if (cycle.marking || GC_dont_gc)
        return;
    cycle.cause = cause;
    cycle.trigger_bytes = UINT64_MAX;
    if (cycle.has_thread)
        gc_service_steer_away(cycle.thread);
    pthread_mutex_lock(&request_mutex);
    requested = true;
    pthread_mutex_unlock(&request_mutex);
    pthread_cond_signal(&request_made);
}

static void leave_marking(void) {
    cycle.marking = false;
    gc_marks.marking = gc_marks.live;
}

void gc_concurrent_cancel(void) {
    if (!cycle.active)
        return;
    cycle.active = false;
    gc_pool_set_interrupted(cycle.marking); // The search for cleanups has to finish.
    pthread_mutex_lock(&work_mutex);
    gc_pool_set_interrupted(false);
    cycle.marker->depth = 0;
    cycle.marker->marked = (struct gc_marked_bytes){0, 0};
    leave_marking();
    pthread_mutex_unlock(&work_mutex);
}

void gc_concurrent_after_fork(void) {
    cycle.active = cycle.has_thread = requested = false;
    cycle.trigger_bytes = UINT64_MAX;
    leave_marking();
    gc_assist_after_fork();
    pthread_mutex_init(&work_mutex, NULL);
    pthread_mutex_init(&request_mutex, NULL);
    pthread_cond_init(&request_made, NULL);
}

bool gc_concurrent_meet_shortage(uint64_t ceiling_bytes) {
    uint64_t allocated_bytes = gc_sizing_allocated_bytes();
    if (allocated_bytes >= cycle.trigger_bytes)
        gc_concurrent_request(GC_CAUSE_ALLOCATION);
    bool at_ceiling = ceiling_bytes != 0 && gc_heap_mapped_bytes() >= ceiling_bytes &&
                      allocated_bytes >= gc_plan.budget_bytes;
    if (!at_ceiling)
        return false;
    gc_cycle_history->ceiling_pauses++;
    return gc_cycle_collect(GC_CAUSE_ALLOCATION, false);
}

void gc_concurrent_pace(uint64_t bytes) {
    if (gc_mode_pause_target_ns() == 0)
        return;
    uint64_t allocated_bytes = __atomic_load_n(&GC_bytes_allocd, __ATOMIC_RELAXED);
    gc_assist_if_behind(bytes, allocated_bytes);
    if (allocated_bytes >= cycle.trigger_bytes) {
        gc_lock();
        if (!GC_disable_automatic_collection && gc_sizing_allocated_bytes() >= cycle.trigger_bytes)
            gc_concurrent_request(GC_CAUSE_ALLOCATION);
        gc_unlock();
    }
}

uint64_t gc_concurrent_pause_start_ns(void) {
    return cycle.pause_start_ns;
}

static void help_find_written(struct gc_thread *thread, void *scan) {
    struct gc_marker *marker = gc_thread_marker(thread);
    gc_written_push(scan, marker);
    if (marker->depth > 0)
        gc_pool_hand_over(marker);
}

static void help_mark(struct gc_thread *thread, void *deadline_ns) {
    gc_pool_assist(gc_thread_marker(thread), UINT64_MAX, *(uint64_t *)deadline_ns);
}

// The kernel takes 0.4 ms a GiB to list the written pages, so the stopped threads lend their CPUs.
static bool mark_until(ptr_t cold_frame, uint64_t deadline_ns) {
    struct gc_written_scan scan = {.deadline_ns = deadline_ns};
    gc_threads_offer_job(help_find_written, &scan);
    gc_roots_push(cold_frame, true);
    bool found_all = gc_written_push(&scan, gc_main_marker) && deadline_ns != 0;
    gc_threads_withdraw_job();
    GC_COND_LOG_PRINTF("Paused to mark from %lu written bytes\n",
                       (unsigned long)scan.written_bytes);
    gc_pool_hand_over(gc_main_marker);
    if (!found_all)
        return false;
    gc_threads_offer_job(help_mark, &deadline_ns);
    bool finished = gc_pool_drain(gc_main_marker, (struct gc_drain){1, true, deadline_ns});
    gc_threads_withdraw_job();
    return finished;
}

bool gc_concurrent_mark_in_pause(ptr_t cold_frame) {
    uint64_t deadline_ns = cycle.pause_deadline_ns;
    cycle.pause_deadline_ns = GC_NEVER; // Tells pause_is_over() that this has run.
    if (!mark_until(cold_frame, deadline_ns))
        return false;
    gc_cycle_end_marking();
    gc_sweep_abandon();
    cycle.spare_marks = gc_marks.live;
    gc_marks.live = gc_marks.marking;
    leave_marking();
    cycle.last_scanned_bytes = gc_pool_marked().scanned;
    gc_cycle_totals.mark_ns += gc_now_ns() - gc_cycle.start_ns;
    return true;
}

static int pause_is_over(void) {
    return cycle.pause_deadline_ns == GC_NEVER;
}

// Returns whether the cycle's marking is over, finished or cancelled.
static bool pause_for(uint64_t allowed_ns) {
    gc_lock_last();
    bool over = !cycle.active;
    if (!over && GC_dont_gc) {
        gc_concurrent_cancel();
        gc_concurrent_set_trigger();
        over = true;
    } else if (!over) {
        cycle.pause_start_ns = gc_now_ns();
        cycle.pause_deadline_ns = allowed_ns != 0 ? cycle.pause_start_ns + allowed_ns : 0;
        over = GC_stopped_mark(pause_is_over);
        if (over)
            GC_finish_collection();
        else
            gc_cycle_add_pause(cycle.pause_start_ns);
        gc_assist_note_pause(cycle.pause_start_ns);
    }
    gc_unlock();
    return over;
}

// False, without the mutex, if the cycle was cancelled.
static bool begin_work(void) {
    pthread_mutex_lock(&work_mutex);
    if (cycle.active)
        return true;
    pthread_mutex_unlock(&work_mutex);
    return false;
}

static void end_work(void) {
    pthread_mutex_unlock(&work_mutex);
}

// Leaves the survey that the next round or pause goes by: no mark is set after it.
static void end_marking_work(void) {
    gc_written_survey(gc_marks.marking);
    end_work();
}

static void drain(enum gc_assistance assistance) {
    gc_assist_open(assistance);
    gc_pool_drain(cycle.marker,
                  (struct gc_drain){gc_cycle.markers, assistance != GC_ASSIST_NEVER, GC_NEVER});
    gc_assist_close();
}

// Returns the bytes that were written. Pages are watched again only just before they are scanned:
// a write that comes earlier then takes no fault, and makes no work for the next round.
static uint64_t rescan_written(bool first_round) {
    enum gc_assistance assistance = first_round ? GC_ASSIST_IF_BEHIND : GC_ASSIST_ALWAYS;
    struct gc_written_scan scan = {.notes_busy_regions = !first_round};
    for (bool done = false; !done && cycle.active;) {
        scan.deadline_ns = gc_now_ns() + LISTING_NS;
        done = gc_written_push_and_watch(&scan, cycle.marker);
        drain(scan.written_bytes > MANY_WRITTEN_BYTES ? assistance : GC_ASSIST_NEVER);
    }
    return scan.written_bytes;
}

// A program that writes all over its data would take a fault on each page, and save us no scan.
// The share is small because a round takes a fraction of the time that marking does.
static bool watching_pays(void) {
    if (gc_tracker->retire_writes != NULL)
        return false; // The barrier records every write anyway.
    return cycle.rewritten_bytes <= cycle.last_scanned_bytes / 32 ||
           gc_tracker->watch_range == NULL;
}

static void sweep_gently(void) {
    for (bool more = true; more;) {
        gc_lock_last();
        more = gc_sweep_slice();
        gc_unlock();
    }
}

// False if there is to be no cycle after all.
static bool begin_cycle(void) {
    // While marking, a block must not be freed and then hold objects of another size.
    gc_lock_last();
    while (gc_sweep_slice()) {
        gc_unlock();
        gc_lock_last();
    }
    // A full collection may have come first.
    bool due = !GC_dont_gc && cycle.trigger_bytes == UINT64_MAX;
    if (due) {
        gc_cycle_begin(GC_CYCLE_CONCURRENT, cycle.cause);
        gc_generational_forget_marks();
        GC_promote_black_lists();
        // Or a thread that grows the heap would wait in the kernel for our scans of it.
        gc_heap_commit_ahead(gc_heap_mapped_bytes() + gc_plan.allowance_bytes);
        gc_marks.marking = cycle.spare_marks;
        cycle.active = cycle.marking = true;
        gc_assist_plan(cycle.last_scanned_bytes, GC_bytes_allocd, gc_plan.allowance_bytes);
    } else {
        gc_concurrent_set_trigger();
    }
    gc_unlock();
    if (!due || !begin_work())
        return false;
    gc_marks_clear(gc_marks.marking, 0, gc_heap.blocks);
    if (watching_pays()) {
        gc_written_survey(gc_marks.live);
        gc_written_watch();
    }
    cycle.rewritten_bytes = 0;
    end_work();
    return true;
}

// Awake, so as to keep this CPU: a sleeper may come back on the program's.
static void yield_until(uint64_t time_ns) {
    while (gc_now_ns() < time_ns && cycle.active)
        sched_yield();
}

// Waits until the program has had its share since the last pause or assist.
static void wait_for_next_pause(void) {
    uint64_t allowed_ns = gc_assist_next_pause_ns();
    gc_assist_hold_off(allowed_ns);
    yield_until(allowed_ns);
}

// False, without `work_mutex`, if the cycle was cancelled.
static bool begin_round(void) {
    if (gc_tracker->retire_writes != NULL) {
        wait_for_next_pause();
        if (pause_for(0))
            return false;
    }
    return begin_work();
}

// Scans the written pages until a round is as short as it will get, and a pause is allowed.
// Returns how long the last round took.
static uint64_t preclean(void) {
    uint64_t least_bytes = UINT64_MAX;
    for (unsigned round = 0; begin_round(); round++) {
        uint64_t start_ns = gc_now_ns();
        uint64_t written_bytes = rescan_written(round == 0);
        end_marking_work();
        if (round > 0)
            cycle.rewritten_bytes = gc_max(cycle.rewritten_bytes, written_bytes);
        uint64_t end_ns = gc_now_ns();
        uint64_t round_ns = end_ns - start_ns;
        GC_COND_LOG_PRINTF("Precleaned %lu written bytes in %lu ns\n", (unsigned long)written_bytes,
                           (unsigned long)round_ns);
        bool shrinking = written_bytes < least_bytes - least_bytes / 8;
        least_bytes = gc_min(least_bytes, written_bytes);
        // Where writes only add up, more rounds gain nothing.
        bool settled = !shrinking || round_ns < gc_mode_pause_target_ns() / 4 ||
                       gc_tracker->watch_range == NULL;
        if (!settled)
            continue;
        if (gc_tracker->retire_writes != NULL) {
            wait_for_next_pause(); // A further round would need a pause of its own.
            return round_ns;
        }
        uint64_t wait_ns = gc_excess(gc_assist_next_pause_ns(), end_ns);
        if (wait_ns == 0)
            return round_ns;
        // One more round will do, just before the pause; an assist would put that off again.
        gc_assist_hold_off(end_ns + wait_ns + 2 * round_ns);
        yield_until(gc_excess(end_ns + wait_ns, round_ns));
    }
    return 0;
}

static void mark_to_the_end(void) {
    if (pause_for(0) || !begin_work())
        return;
    gc_written_forget_retired();
    drain(GC_ASSIST_IF_BEHIND);
    end_marking_work();
    for (unsigned attempt = 0;; attempt++) {
        uint64_t round_ns = preclean();
        uint64_t allowed_ns = gc_pacer_pause_ns(gc_mode_pause_target_ns(), round_ns, attempt);
        if (pause_for(allowed_ns))
            return;
    }
}

static void count_cpu_since(uint64_t start_cpu_ns) {
    gc_lock_last();
    gc_cycle_totals.cpu_ns += gc_thread_cpu_ns() - start_cpu_ns;
    gc_unlock();
}

static void finish_cycle(void) {
    uint64_t start_cpu_ns = gc_thread_cpu_ns();
    if (begin_work()) {
        if (gc_cycle_is_sweep_deferred())
            gc_cleanup_find_ready(cycle.marker);
        gc_pool_reset();
        end_work();
    }
    gc_lock_last();
    if (cycle.active && gc_cycle_is_sweep_deferred())
        gc_cycle_begin_deferred_sweep();
    cycle.active = false;
    gc_unlock();
    count_cpu_since(start_cpu_ns);
    // First, so that allocation starts again from the lowest blocks, which are let go soonest.
    sweep_gently();
    start_cpu_ns = gc_thread_cpu_ns(); // The sweep counts its own time.
    gc_written_unwatch();
    count_cpu_since(start_cpu_ns);
    gc_sizing_shrink_gently();
}

static void *wait_for_request(void *unused) {
    pthread_mutex_lock(&request_mutex);
    while (!requested)
        pthread_cond_wait(&request_made, &request_mutex);
    requested = false;
    pthread_mutex_unlock(&request_mutex);
    return unused;
}

static void *run_cycles(void *unused) {
    IF_CANCEL(int cancel_state;)
    DISABLE_CANCEL(cancel_state);
    for (;;) {
        gc_call_blocking(wait_for_request, NULL);
        gc_service_end_steering();
        if (begin_cycle()) {
            mark_to_the_end();
            finish_cycle();
        }
    }
    return unused;
}

void gc_concurrent_start_thread(void) {
    int error = gc_service_start(&cycle.thread, "gc-background", run_cycles, NULL, true);
    if (error != 0)
        gc_fail("Cannot start the collector's background thread: %s.", strerror(error));
    cycle.has_thread = true;
}
