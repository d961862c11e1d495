// When to collect and how large the heap should be.
#include "gc/pacer.h"

#include "gc/arithmetic.h"
#include "gc/clock.h"

// Below this a collection's fixed cost shows; above it the garbage no longer fits in a cache.
#define DEFAULT_MIN_BUDGET_BYTES (8 * GC_MIB)
#define FIXED_STEP_BYTES (16 * GC_MIB)
#define SHRINK_DELAY_NS (3 * GC_SECOND)
#define REGROWTH_IS_SOON_NS (60 * GC_SECOND)
#define MOST_DELAY_DOUBLINGS 5
#define ATTEMPTS_WITHIN_TARGET 6
#define MOST_DEADLINE_DOUBLINGS 10
#define UTILIZATION_WINDOW_NS (10 * GC_MILLISECOND)

static uint64_t min_budget_bytes(const struct gc_pacer_policy *policy) {
    if (policy->min_budget_bytes != 0)
        return policy->min_budget_bytes;
    return policy->ceiling_bytes != 0
               ? gc_max(gc_min(DEFAULT_MIN_BUDGET_BYTES, policy->ceiling_bytes / 8), 1)
               : DEFAULT_MIN_BUDGET_BYTES;
}

// Whether the heap grows straight to its target, not in steps.
static bool is_sized(const struct gc_pacer_policy *policy) {
    return policy->ceiling_bytes != 0 && policy->budget_percent != 0 && !policy->tracks_writes;
}

// BDWGC's own rule: in proportion to the work of marking.
static uint64_t divisor_budget_bytes(const struct gc_pacer_policy *policy,
                                     struct gc_survivors survivors) {
    return (2 * survivors.scanned_bytes + survivors.atomic_bytes / 4 + survivors.static_bytes +
            2 * survivors.stack_bytes) /
           policy->free_space_divisor;
}

struct budget {
    uint64_t bytes;
    enum gc_budget_rule rule;
};

// Keeps a budget within what the ceiling allows, and above the minimum.
static struct budget bounded(const struct gc_pacer_policy *policy, uint64_t live, uint64_t bytes) {
    bool by_percent = policy->budget_percent != 0;
    struct budget budget = {bytes, by_percent ? GC_BUDGET_PERCENT : GC_BUDGET_DIVISOR};
    uint64_t halfway = gc_excess(policy->ceiling_bytes, live) / 2;
    if (by_percent && policy->ceiling_bytes != 0 && bytes > gc_max(halfway, live / 10))
        budget = halfway > live / 10 ? (struct budget){halfway, GC_BUDGET_CEILING}
                                     : (struct budget){live / 10, GC_BUDGET_FLOOR};
    if (budget.bytes < min_budget_bytes(policy)) {
        budget.bytes = min_budget_bytes(policy);
        // A shortage of memory is the more important news.
        budget.rule = budget.rule == GC_BUDGET_FLOOR ? budget.rule : GC_BUDGET_MINIMUM;
    }
    return budget;
}

struct gc_plan gc_pacer_plan(const struct gc_pacer_policy *policy, struct gc_survivors survivors) {
    uint64_t data = survivors.scanned_bytes + survivors.atomic_bytes + survivors.static_bytes +
                    survivors.stack_bytes;
    // Held objects take room but earn no budget: a larger budget would make threads hold more.
    uint64_t live = data + survivors.held_bytes;
    uint64_t whole = policy->budget_percent != 0 ? gc_scale(data, policy->budget_percent, 100)
                                                 : divisor_budget_bytes(policy, survivors);
    struct budget budget = bounded(policy, live, policy->tracks_writes ? whole / 2 : whole);

    // A concurrent cycle slows the program down, so it should last for at most a third of what is
    // allocated. To that end it may take back the half of the budget that write tracking gave up.
    uint64_t runway = survivors.runway_bytes;
    uint64_t allowance =
        gc_max(bounded(policy, live, gc_min(3 * runway, whole)).bytes, budget.bytes);
    // A quarter more than last time, but not so much that cycles run back to back.
    uint64_t lead = gc_min(gc_max(runway + runway / 4, allowance / 10), allowance / 8 * 5);
    return (struct gc_plan){.live_bytes = live,
                            .budget_bytes = budget.bytes,
                            .target_bytes = live + budget.bytes,
                            .rule = budget.rule,
                            .trigger_bytes = gc_min(allowance - lead, budget.bytes),
                            .allowance_bytes = allowance};
}

bool gc_pacer_should_collect(const struct gc_pacer_policy *policy, const struct gc_plan *plan,
                             struct gc_shortage shortage) {
    if (shortage.allocated_bytes >= plan->budget_bytes)
        return true;
    if (shortage.allocated_bytes < policy->min_budget_bytes)
        return false;
    if (!is_sized(policy))
        return shortage.has_grown && shortage.allocated_bytes >= min_budget_bytes(policy);
    // Free blocks can run out early, when the free space is in blocks of other sizes.
    return shortage.heap_bytes >= plan->target_bytes &&
           shortage.allocated_bytes >= gc_max(plan->budget_bytes / 2, plan->live_bytes / 10);
}

static uint64_t step_bytes(const struct gc_pacer_policy *policy, const struct gc_plan *plan,
                           struct gc_shortage shortage) {
    uint64_t heap = shortage.heap_bytes;
    uint64_t scaled = policy->growth_divisor != 0 ? heap / policy->growth_divisor : 0;
    uint64_t step = gc_min(heap / policy->free_space_divisor + shortage.needed_bytes,
                           gc_max(FIXED_STEP_BYTES, scaled));
    if (policy->ceiling_bytes == 0 || policy->budget_percent == 0)
        return step;
    uint64_t halfway = gc_excess(policy->ceiling_bytes, heap) / 2;
    return gc_min(step, gc_max(halfway, plan->live_bytes / 20));
}

uint64_t gc_pacer_growth_bytes(const struct gc_pacer_policy *policy, const struct gc_plan *plan,
                               struct gc_shortage shortage) {
    if (!is_sized(policy))
        return gc_max(step_bytes(policy, plan, shortage), shortage.needed_bytes);
    uint64_t to_target = gc_excess(plan->target_bytes, shortage.heap_bytes);
    return gc_max(to_target != 0 ? to_target : plan->live_bytes / 10, shortage.needed_bytes);
}

uint64_t gc_shrinker_excess_bytes(struct gc_shrinker *shrinker, uint64_t now_ns,
                                  uint64_t heap_bytes, uint64_t wanted_bytes,
                                  uint64_t ceiling_bytes) {
    uint64_t excess = gc_excess(heap_bytes, wanted_bytes);
    if (ceiling_bytes != 0 && heap_bytes > ceiling_bytes && excess > wanted_bytes / 10)
        return excess;
    if (excess <= wanted_bytes / 3) {
        shrinker->excess_since_ns = 0;
        return 0;
    }
    if (shrinker->excess_since_ns == 0)
        shrinker->excess_since_ns = now_ns;
    if (now_ns - shrinker->excess_since_ns < SHRINK_DELAY_NS << shrinker->regrowths)
        return 0;
    shrinker->excess_since_ns = 0;
    shrinker->shrunk_ns = now_ns;
    return excess;
}

void gc_shrinker_note_regrowth(struct gc_shrinker *shrinker, uint64_t now_ns) {
    if (shrinker->shrunk_ns == 0)
        return;
    bool soon = now_ns - shrinker->shrunk_ns < REGROWTH_IS_SOON_NS;
    shrinker->regrowths =
        soon ? (unsigned)gc_min(shrinker->regrowths + 1, MOST_DELAY_DOUBLINGS) : 0;
    shrinker->shrunk_ns = 0;
}

void gc_pause_model_add_cycle(struct gc_pause_model *model, const struct gc_cycle_record *cycle) {
    if (cycle->kind == GC_CYCLE_MINOR) {
        model->minor_ns = cycle->pause_ns;
        return;
    }
    model->full_ns = cycle->kind == GC_CYCLE_FULL ? cycle->pause_ns : cycle->cpu_ns;
    model->full_live_bytes = cycle->live_bytes;
    // Decays, so that a minor collection is tried again after some cycles.
    model->minor_ns -= model->minor_ns / 4;
}

uint64_t gc_pause_model_predict_ns(const struct gc_pause_model *model, bool is_minor,
                                   uint64_t live_bytes) {
    return is_minor ? model->minor_ns
                    : gc_scale(model->full_ns, live_bytes, gc_max(model->full_live_bytes, 1));
}

unsigned gc_pacer_markers(uint64_t scan_bytes, uint64_t bytes_per_marker, unsigned available) {
    if (bytes_per_marker == 0)
        return available;
    return (unsigned)gc_min(gc_max(gc_divide_up(scan_bytes, bytes_per_marker), 1), available);
}

uint64_t gc_pacer_pause_ns(uint64_t target_ns, uint64_t round_ns, unsigned attempts) {
    // The last quarter is for restarting the world and ending the cycle.
    uint64_t allowed_ns = target_ns / 4 * 3;
    // A program that writes faster than a pause can scan would never finish. A pause does about a
    // third of a round's work, so trying is of no use after a much longer round.
    unsigned hopeful = round_ns <= 4 * target_ns   ? ATTEMPTS_WITHIN_TARGET
                       : round_ns <= 8 * target_ns ? 1
                                                   : 0;
    if (attempts < hopeful)
        return allowed_ns;
    return gc_max(round_ns, target_ns) << gc_min(attempts - hopeful, MOST_DEADLINE_DOUBLINGS);
}

uint64_t gc_pacer_gap_ns(uint64_t stall_ns, uint64_t longest_stall_ns,
                         uint64_t utilization_percent) {
    // The worst window ends with a longest stall, before that stall's own gap has passed.
    uint64_t allowed = gc_scale(UTILIZATION_WINDOW_NS, 100 - utilization_percent, 100);
    uint64_t last = gc_min(longest_stall_ns, allowed / 2);
    return gc_scale(stall_ns, UTILIZATION_WINDOW_NS - allowed, allowed - last);
}
