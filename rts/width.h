// Finds out how many CPUs a program of very short steps runs fastest on. If its actors all talk to
// one another, a second worker spends more on cache misses than it contributes, and nothing but a
// trial can tell. So now and then the width is halved or doubled for a moment, and the change stays
// if more steps get done. Trials that fail are repeated less and less often.
#pragma once

#include <stdbool.h>

// Zeroed is a fresh start.
struct rts_width {
    int settled; // 0 for all the CPUs.
    int trial;   // 0 between trials.
    bool widen_next;
    int failures;
    int coarse_ticks; // In a row.
    int ticks;        // Since a trial began or ended.
    double total;     // Of the rates that are to be compared.
    double baseline;  // The same, from before the trial.
};

// Called once a tick with the steps per microsecond of all workers. `fine` says that they were
// busy with short steps only. Returns the number of CPUs to use. Depends on nothing else.
int rts_width_tick(struct rts_width *width, int cpus, int awake, bool fine, double rate);
