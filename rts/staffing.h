// Decides how many workers to keep awake beyond one for each CPU. More threads than CPUs only get
// in each other's way, unless some are blocked or none ever finishes its step.
#pragma once

#include <stdbool.h>

// What the watch saw during one tick.
struct rts_staffing_view {
    int cpus;
    int awake;
    int slow;         // Awake workers that ran few steps.
    int stalled;      // Those of them that have been in one step for long.
    double cpus_used; // By the awake workers; `cpus` if unknown.
    bool actors_wait; // Some that any worker may run.
    bool review;      // Set now and then, to see whether fewer will do.
};

// The new number of extra workers. Pure.
int rts_staffing_extra(int extra, struct rts_staffing_view view);
