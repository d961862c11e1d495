// Minor collections.
#include "gc/generational.h"

#include "gc/clock.h"
#include "gc/marks.h"
#include "gc/mode.h"
#include "gc/sizing.h"
#include "gc/written.h"

static bool marks_are_whole;
static int minors_since_full;
static struct gc_plan plan_after_full;
static struct gc_pause_model pause_model;

bool gc_generational_minor_will_do(void) {
    // What survives a minor collection stays until a full one, dead or not.
    return marks_are_whole && minors_since_full < GC_full_freq &&
           gc_plan.live_bytes <= plan_after_full.live_bytes + plan_after_full.budget_bytes;
}

bool gc_generational_would_miss_target(void) {
    uint64_t target_ns = gc_mode_pause_target_ns();
    return target_ns != 0 &&
           gc_pause_model_predict_ns(&pause_model, gc_generational_minor_will_do(),
                                     gc_plan.live_bytes) > target_ns;
}

void gc_generational_forget_marks(void) {
    marks_are_whole = false;
}

void gc_generational_push_written(void) {
    // Allocation will soon write to each page of a mostly free range, and a fault costs more than
    // a scan of the few survivors there. The next full collection watches such ranges again.
    struct gc_written_scan scan = {.deadline_ns = GC_NEVER,
                                   .spares_free_ranges = !RTS_CFG_WRITE_BARRIER};
    gc_written_survey(gc_marks.live);
    gc_written_push_and_watch(&scan, gc_main_marker);
    GC_COND_LOG_PRINTF("Marking from %lu written bytes\n", (unsigned long)scan.written_bytes);
}

void gc_generational_after_marking(enum gc_cycle_kind kind) {
    marks_are_whole = true;
    // A minor collection has watched its ranges again as it read them, if the tracker can. Blocks
    // that it promoted are scanned once more next time, which is cheaper than a second pass.
    if (gc_tracker->retire_writes != NULL) {
        gc_written_forget_retired();
    } else if (kind == GC_CYCLE_FULL || gc_tracker->watch_range == NULL) {
        gc_written_survey(gc_marks.live);
        gc_written_watch();
    }
}

void gc_generational_after_collection(const struct gc_cycle_record *cycle) {
    gc_pause_model_add_cycle(&pause_model, cycle);
    if (cycle->kind != GC_CYCLE_MINOR) {
        minors_since_full = 0;
        plan_after_full = gc_plan;
    } else {
        minors_since_full++;
    }
}
