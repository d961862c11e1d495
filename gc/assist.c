// What a concurrent cycle may take from the program's threads.
#include "gc/assist.h"

#include <sched.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/mark_pool.h"
#include "gc/mode.h"
#include "gc/pacer.h"
#include "gc/settings.h"
#include "gc/thread.h"

#define LEAST_STEP_BYTES (16 * GC_KIB)

// Written by the background thread while assists are closed.
static struct {
    uint64_t scan_bytes;
    uint64_t allocated_bytes;
    uint64_t runway_bytes;
} plan;

// A thread counts itself in and then looks at `assistance`; the background thread clears that and
// then looks at the count. So no thread that a signal stops is holding the pool's mutex.
static _Atomic enum gc_assistance assistance;
static atomic_uint assisting;

// Raised by whoever stalls the program.
static _Atomic uint64_t no_step_before_ns;
static _Atomic uint64_t no_pause_before_ns;
static _Atomic uint64_t total_ns;

void gc_assist_plan(uint64_t scan_bytes, uint64_t allocated_bytes, uint64_t allowance_bytes) {
    plan.scan_bytes = scan_bytes;
    plan.allocated_bytes = allocated_bytes;
    plan.runway_bytes =
        gc_max(gc_excess(allowance_bytes, allocated_bytes), allowance_bytes / 10 + 1);
}

void gc_assist_open(enum gc_assistance wanted) {
    assistance = wanted;
}

void gc_assist_close(void) {
    assistance = GC_ASSIST_NEVER;
    while (assisting > 0)
        sched_yield();
}

void gc_assist_after_fork(void) {
    assistance = GC_ASSIST_NEVER;
    assisting = 0;
}

static void raise_to(_Atomic uint64_t *time_ns, uint64_t later_ns) {
    for (uint64_t old = *time_ns; old < later_ns;)
        if (atomic_compare_exchange_weak(time_ns, &old, later_ns))
            break;
}

// Returns the time until which the program has earned to run.
static uint64_t end_stall(uint64_t start_ns, uint64_t end_ns) {
    uint64_t earned_ns = end_ns + gc_pacer_gap_ns(end_ns - start_ns, gc_mode_pause_target_ns(),
                                                  gc_settings.utilization_target);
    raise_to(&no_pause_before_ns, earned_ns);
    return earned_ns;
}

static uint64_t owed_bytes(uint64_t bytes, uint64_t allocated_bytes) {
    enum gc_assistance wanted = assistance;
    if (wanted != GC_ASSIST_IF_BEHIND)
        return wanted == GC_ASSIST_ALWAYS ? UINT64_MAX : 0;
    uint64_t spent_bytes = gc_excess(allocated_bytes, plan.allocated_bytes);
    if (gc_pool_marked().scanned >= gc_scale(plan.scan_bytes, spent_bytes, plan.runway_bytes))
        return 0;
    return gc_max(gc_scale(bytes, plan.scan_bytes, plan.runway_bytes), LEAST_STEP_BYTES);
}

void gc_assist_if_behind(uint64_t bytes, uint64_t allocated_bytes) {
    struct gc_thread *thread = gc_this_thread;
    if (thread == NULL ||
        atomic_load_explicit(&assistance, memory_order_relaxed) == GC_ASSIST_NEVER)
        return;
    uint64_t start_ns = gc_now_ns();
    if (start_ns < gc_max(thread->next_assist_ns, no_step_before_ns))
        return;
    assisting++;
    uint64_t owed = owed_bytes(bytes, allocated_bytes);
    if (owed != 0) {
        gc_pool_assist(gc_thread_marker(thread), owed, start_ns + gc_mode_pause_target_ns() / 4);
        uint64_t end_ns = gc_now_ns();
        thread->next_assist_ns = end_stall(start_ns, end_ns);
        total_ns += end_ns - start_ns;
    }
    assisting--;
}

void gc_assist_note_pause(uint64_t start_ns) {
    gc_assist_hold_off(end_stall(start_ns, gc_now_ns()));
}

void gc_assist_hold_off(uint64_t until_ns) {
    raise_to(&no_step_before_ns, until_ns);
}

uint64_t gc_assist_next_pause_ns(void) {
    return no_pause_before_ns;
}

uint64_t gc_assist_total_ns(void) {
    return total_ns;
}
