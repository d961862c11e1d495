// Finds the number of CPUs on which a program of very short steps runs fastest.
#include "rts/width.h"

#define SHORTEST_PAUSE_TICKS 6 // Between trials; four times as long after each failure.
#define MOST_FAILURES 3

// The ticks before a trial and those at its end are compared, and the trial has to win clearly.
#define MEASURED_TICKS 3
#define WINNING_RATIO 1.1

static void begin_trial(struct rts_width *width, int cpus, int awake) {
    bool can_widen = width->settled != 0, can_narrow = awake > 1;
    if (can_widen && (width->widen_next || !can_narrow))
        width->trial = 2 * width->settled < cpus ? 2 * width->settled : cpus;
    else if (can_narrow)
        width->trial = (awake < cpus ? awake : cpus) / 2;
    width->baseline = width->total;
}

static void end_trial(struct rts_width *width, int cpus) {
    bool widened = width->settled != 0 && width->trial > width->settled;
    bool won = width->total > width->baseline * WINNING_RATIO;
    if (won) {
        width->settled = width->trial < cpus ? width->trial : 0;
        width->failures = 0;
    } else if (width->failures < MOST_FAILURES) {
        width->failures++;
    }
    width->widen_next = won == widened;
    width->trial = 0;
}

static int current(const struct rts_width *width, int cpus) {
    if (width->trial)
        return width->trial;
    return width->settled ? width->settled : cpus;
}

int rts_width_tick(struct rts_width *width, int cpus, int awake, bool fine, double rate) {
    // One such tick may be a collection.
    width->coarse_ticks = fine ? 0 : width->coarse_ticks + 1;
    if (width->coarse_ticks > 1)
        *width =
            (struct rts_width){.coarse_ticks = 1, .failures = width->settled ? 0 : width->failures};
    if (!fine)
        return current(width, cpus);
    // A trial's first tick is for the workers to come or go.
    int length = width->trial ? 1 + MEASURED_TICKS : SHORTEST_PAUSE_TICKS << 2 * width->failures;
    if (++width->ticks > length - MEASURED_TICKS)
        width->total += rate;
    if (width->ticks >= length) {
        if (width->trial)
            end_trial(width, cpus);
        else
            begin_trial(width, cpus, awake);
        width->ticks = 0;
        width->total = 0;
    }
    return current(width, cpus);
}
