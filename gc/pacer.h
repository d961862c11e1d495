// When to collect and how large the heap should be. Pure: numbers in, numbers out.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gc/cycle_record.h"

struct gc_pacer_policy {
    uint64_t budget_percent;   // 0 selects the free space divisor.
    uint64_t ceiling_bytes;    // 0 for none.
    uint64_t min_budget_bytes; // 0 for the default.
    uint64_t free_space_divisor;
    uint64_t growth_divisor;
    bool tracks_writes; // Generational or incremental mode.
};

struct gc_survivors {
    uint64_t scanned_bytes;
    uint64_t atomic_bytes;
    uint64_t static_bytes;
    uint64_t stack_bytes;
    uint64_t held_bytes;   // Free objects in the blocks that threads hold.
    uint64_t runway_bytes; // Allocated during the last concurrent cycle.
};

// What holds from one collection to the next.
struct gc_plan {
    uint64_t live_bytes;
    uint64_t budget_bytes;
    uint64_t target_bytes;
    enum gc_budget_rule rule;
    // A concurrent cycle starts at the trigger, and is helped to end within the allowance.
    uint64_t trigger_bytes;
    uint64_t allowance_bytes;
};

// The allocator has no free run of `needed_bytes`.
struct gc_shortage {
    uint64_t needed_bytes;
    uint64_t heap_bytes;
    uint64_t allocated_bytes; // Since the last collection.
    bool has_grown;           // Since the last collection.
};

struct gc_plan gc_pacer_plan(const struct gc_pacer_policy *policy, struct gc_survivors survivors);

bool gc_pacer_should_collect(const struct gc_pacer_policy *policy, const struct gc_plan *plan,
                             struct gc_shortage shortage);

// How much to add to the heap, if the shortage is not met by collecting.
uint64_t gc_pacer_growth_bytes(const struct gc_pacer_policy *policy, const struct gc_plan *plan,
                               struct gc_shortage shortage);

// Decides when a heap that is larger than it needs to be gives pages back. Zeroed is valid.
struct gc_shrinker {
    uint64_t excess_since_ns; // 0 while there is no excess.
    uint64_t shrunk_ns;
    unsigned regrowths; // How often in a row the heap soon needed its pages again.
};

// How many bytes to give back now.
uint64_t gc_shrinker_excess_bytes(struct gc_shrinker *shrinker, uint64_t now_ns,
                                  uint64_t heap_bytes, uint64_t wanted_bytes,
                                  uint64_t ceiling_bytes);

// Tells the shrinker that pages which were given back are in use again.
void gc_shrinker_note_regrowth(struct gc_shrinker *shrinker, uint64_t now_ns);

// Predicts how long a collection would stop the world. Zero-initialized, it predicts no pause.
struct gc_pause_model {
    uint64_t minor_ns;
    uint64_t full_ns;
    uint64_t full_live_bytes; // What that full collection marked.
};

void gc_pause_model_add_cycle(struct gc_pause_model *model, const struct gc_cycle_record *cycle);
uint64_t gc_pause_model_predict_ns(const struct gc_pause_model *model, bool is_minor,
                                   uint64_t live_bytes);

// How many markers are worth waking for a phase.
unsigned gc_pacer_markers(uint64_t scan_bytes, uint64_t bytes_per_marker, unsigned available);

// How long a pause may try to finish marking, after `attempts` that failed and a last round of
// precleaning that took `round_ns`.
uint64_t gc_pacer_pause_ns(uint64_t target_ns, uint64_t round_ns, unsigned attempts);

// How long the program must run after a stall to keep `utilization_percent` of any window, when no
// stall is longer than `longest_stall_ns`.
uint64_t gc_pacer_gap_ns(uint64_t stall_ns, uint64_t longest_stall_ns,
                         uint64_t utilization_percent);
