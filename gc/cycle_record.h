// What one collection found, and what the pacer made of it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum gc_cycle_kind { GC_CYCLE_FULL, GC_CYCLE_MINOR, GC_CYCLE_CONCURRENT, GC_CYCLE_KINDS };

enum gc_cycle_cause { GC_CAUSE_ALLOCATION, GC_CAUSE_REQUEST, GC_CAUSE_TIMER, GC_CYCLE_CAUSES };

// What decided the budget.
enum gc_budget_rule {
    GC_BUDGET_PERCENT, // The share of live data.
    GC_BUDGET_MINIMUM, // The minimum for small heaps.
    GC_BUDGET_CEILING, // Half the distance to the ceiling.
    GC_BUDGET_FLOOR,   // A tenth of live data: the program is short of memory.
    GC_BUDGET_DIVISOR, // The free space divisor.
    GC_BUDGET_RULES
};

struct gc_cycle_record {
    uint64_t number; // From 1.
    enum gc_cycle_kind kind;
    enum gc_cycle_cause cause;
    uint64_t start_ns; // On CLOCK_MONOTONIC.
    uint64_t end_ns;
    uint64_t pause_ns; // The longest pause of the cycle.
    uint64_t cpu_ns;
    unsigned markers;

    // The pacer's inputs.
    uint64_t allocated_bytes; // Since the previous cycle.
    uint64_t live_bytes;
    uint64_t held_bytes; // The part of that which is free objects held by threads.
    uint64_t heap_bytes; // Without unmapped pages.
    uint64_t ceiling_bytes;

    // Its decision.
    uint64_t budget_bytes;
    uint64_t target_bytes;
    enum gc_budget_rule rule;
};
