// The collector's past: its pauses, its cycles, and how much time they left to the program.
// Pure and of fixed size. Zeroed is empty; the caller provides the locking and the clock.
#pragma once

#include <stdint.h>

#include "gc/cycle_record.h"
#include "gc/histogram.h"

#define GC_HISTORY_CYCLES 64  // Recent cycles kept.
#define GC_HISTORY_PAUSES 512 // Recent pauses kept.
#define GC_HISTORY_SECONDS 64 // Recent seconds whose worst windows are kept.

// The windows over which utilization is measured.
enum gc_window { GC_WINDOW_1_MS, GC_WINDOW_10_MS, GC_WINDOW_100_MS, GC_WINDOWS };
extern const uint32_t gc_window_ns[GC_WINDOWS];

struct gc_pause_mark {
    uint64_t end_ns;
    uint64_t paused_ns; // The length of all pauses up to this one's end.
};

// The most time that pauses took from any one window, among the windows that ended in a second.
struct gc_worst_windows {
    uint32_t second;
    uint32_t paused_ns[GC_WINDOWS];
};

struct gc_history {
    // Kept current by gc_history_add_pause(), so that reading them costs nothing.
    uint64_t pause_p50_ns;
    uint64_t pause_p99_ns;
    uint64_t pause_max_ns;

    // Counted by the collector itself.
    uint64_t missed_pause_targets;
    uint64_t ceiling_pauses;

    struct gc_histogram pauses; // From the request to stop until the restart.
    struct gc_histogram stops;  // From the request to stop until all threads have stopped.

    uint64_t cycle_count;
    uint64_t cycles_by_kind[GC_CYCLE_KINDS];
    uint64_t cycles_by_cause[GC_CYCLE_CAUSES];
    uint64_t cycles_by_rule[GC_BUDGET_RULES];
    struct gc_cycle_record cycles[GC_HISTORY_CYCLES]; // The nth cycle, from 0, is at n modulo.

    // Private: what gc_history_utilization() needs.
    uint64_t pause_count;
    struct gc_pause_mark marks[GC_HISTORY_PAUSES]; // The nth pause, from 1, is at n modulo.
    uint64_t last_before_window[GC_WINDOWS];       // The last pause to end before each window.
    uint32_t worst_paused_ns[GC_WINDOWS];
    struct gc_worst_windows seconds[GC_HISTORY_SECONDS];
};

// Records a pause: asked for at `start_ns`, in force from `stopped_ns`, over at `end_ns`.
// Pauses come in order and do not overlap.
void gc_history_add_pause(struct gc_history *history, uint64_t start_ns, uint64_t stopped_ns,
                          uint64_t end_ns);

void gc_history_add_cycle(struct gc_history *history, const struct gc_cycle_record *cycle);

// Minimum mutator utilization: the smallest share, from 0 to 1, that pauses left to the program in
// any window. It is exact unless a window holds more than GC_HISTORY_PAUSES pauses.
double gc_history_utilization(const struct gc_history *history, enum gc_window window);

// The same for the windows that ended in the second of `since_ns` or later, which must be less
// than GC_HISTORY_SECONDS ago.
double gc_history_utilization_since(const struct gc_history *history, enum gc_window window,
                                    uint64_t since_ns);
