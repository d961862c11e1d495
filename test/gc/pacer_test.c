// The pacer's arithmetic, and whole workloads replayed through it.
#include <stdlib.h>

#include "gc/arithmetic.h"
#include "gc/clock.h"
#include "gc/history.h"
#include "gc/pacer.h"
#include "test/check.h"

#define GIB (1024 * GC_MIB)

static struct gc_pacer_policy policy_for(uint64_t limit_bytes) {
    return (struct gc_pacer_policy){.budget_percent = 250,
                                    .ceiling_bytes = limit_bytes / 4 * 3,
                                    .free_space_divisor = 3,
                                    .growth_divisor = 4};
}

static struct gc_plan plan_for(struct gc_pacer_policy policy, uint64_t live_bytes) {
    return gc_pacer_plan(&policy, (struct gc_survivors){.scanned_bytes = live_bytes});
}

struct replay {
    unsigned collections;
    unsigned growths;
    uint64_t heap_bytes;
};

// Allocates `total_bytes` by the mebibyte; the first `kept_bytes` of it stay live.
static struct replay replay(struct gc_pacer_policy policy, uint64_t kept_bytes,
                            uint64_t total_bytes) {
    struct replay result = {0, 0, GC_MIB};
    struct gc_plan plan = plan_for(policy, 0);
    struct gc_shortage shortage = {.needed_bytes = GC_MIB};
    for (uint64_t done = 0; done < total_bytes;) {
        shortage.heap_bytes = result.heap_bytes;
        if (plan.live_bytes + shortage.allocated_bytes + GC_MIB <= result.heap_bytes) {
            shortage.allocated_bytes += GC_MIB;
            done += GC_MIB;
        } else if (gc_pacer_should_collect(&policy, &plan, shortage)) {
            plan = plan_for(policy, gc_min(done, kept_bytes));
            shortage = (struct gc_shortage){.needed_bytes = GC_MIB};
            result.collections++;
        } else {
            result.heap_bytes += gc_pacer_growth_bytes(&policy, &plan, shortage);
            shortage.has_grown = true;
            result.growths++;
        }
    }
    return result;
}

TEST(a_48_gib_machine_has_the_whole_budget_up_to_6_gib) {
    struct gc_pacer_policy policy = policy_for(48 * GIB);
    for (uint64_t live = GIB; live <= 6 * GIB; live += GIB) {
        CHECK_EQ(plan_for(policy, live).budget_bytes, live * 5 / 2);
        CHECK_EQ(plan_for(policy, live).rule, GC_BUDGET_PERCENT);
    }
    CHECK_EQ(plan_for(policy, 6 * GIB + GC_MIB).rule, GC_BUDGET_CEILING);
    CHECK_EQ(plan_for(policy, 20 * GIB).target_bytes, 28 * GIB);
}

TEST(a_48_gib_machine_has_a_tenth_from_30_gib) {
    struct gc_pacer_policy policy = policy_for(48 * GIB);
    CHECK_EQ(plan_for(policy, 30 * GIB - GC_MIB).rule, GC_BUDGET_CEILING);
    for (uint64_t live = 30 * GIB; live <= 50 * GIB; live += 5 * GIB) {
        CHECK_EQ(plan_for(policy, live).budget_bytes, live / 10);
        CHECK_EQ(plan_for(policy, live).rule, GC_BUDGET_FLOOR);
    }
    CHECK_LT(plan_for(policy, 32 * GIB).target_bytes, 36 * GIB);
    CHECK_GT(plan_for(policy, 33 * GIB).target_bytes, 36 * GIB);
}

TEST(small_heaps_get_a_minimum_that_yields_to_a_small_ceiling) {
    CHECK_EQ(plan_for(policy_for(GIB), GC_MIB).budget_bytes, 8 * GC_MIB);
    CHECK_EQ(plan_for(policy_for(GIB), GC_MIB).rule, GC_BUDGET_MINIMUM);
    CHECK_EQ(plan_for(policy_for(16 * GC_MIB), 0).budget_bytes, 3 * GC_MIB / 2);
    struct gc_pacer_policy policy = policy_for(16 * GC_MIB);
    policy.min_budget_bytes = 64 * GC_MIB;
    CHECK_EQ(plan_for(policy, GC_MIB).budget_bytes, 64 * GC_MIB);
}

TEST(the_divisor_policy_weighs_pointers_eight_times_as_much) {
    struct gc_pacer_policy policy = policy_for(48 * GIB);
    policy.budget_percent = 0;
    struct gc_plan scanned = plan_for(policy, 3 * GIB);
    struct gc_plan atomic = gc_pacer_plan(&policy, (struct gc_survivors){.atomic_bytes = 3 * GIB});
    CHECK_EQ(scanned.budget_bytes, 2 * GIB);
    CHECK_EQ(atomic.budget_bytes, GIB / 4);
    CHECK_EQ(scanned.rule, GC_BUDGET_DIVISOR);
}

TEST(write_tracking_halves_the_budget) {
    struct gc_pacer_policy policy = policy_for(48 * GIB);
    policy.tracks_writes = true;
    CHECK_EQ(plan_for(policy, 4 * GIB).budget_bytes, 5 * GIB);
    CHECK_EQ(plan_for(policy, 30 * GIB).budget_bytes, 3 * GIB);
}

TEST(a_shortage_at_the_target_waits_for_half_of_the_budget) {
    struct gc_pacer_policy policy = policy_for(48 * GIB);
    struct gc_plan plan = plan_for(policy, GIB);
    struct gc_shortage shortage = {GC_MIB, plan.target_bytes, plan.budget_bytes / 2 - 1, true};
    CHECK(!gc_pacer_should_collect(&policy, &plan, shortage));
    CHECK_EQ(gc_pacer_growth_bytes(&policy, &plan, shortage), GIB / 10);
    shortage.allocated_bytes++;
    CHECK(gc_pacer_should_collect(&policy, &plan, shortage));
    shortage.heap_bytes = 2 * GIB;
    CHECK(!gc_pacer_should_collect(&policy, &plan, shortage));
    CHECK_EQ(gc_pacer_growth_bytes(&policy, &plan, shortage), plan.target_bytes - 2 * GIB);
}

TEST(a_sized_heap_settles_at_its_target) {
    struct replay result = replay(policy_for(48 * GIB), GIB, 100 * GIB);
    CHECK_EQ(result.heap_bytes, 7 * GIB / 2);
    CHECK_LE(result.growths, 7);
    CHECK_LE(result.collections, 5 + 40);
}

TEST(a_heap_stays_below_the_ceiling_while_live_data_allows) {
    for (int tracks_writes = 0; tracks_writes <= 1; tracks_writes++) {
        struct gc_pacer_policy policy = policy_for(GIB);
        policy.tracks_writes = tracks_writes;
        CHECK_LE(replay(policy, 500 * GC_MIB, 20 * GIB).heap_bytes, 768 * GC_MIB);
    }
}

TEST(the_growth_divisor_makes_steps_grow_with_the_heap) {
    struct gc_pacer_policy policy = policy_for(0);
    unsigned scaled = replay(policy, 4 * GIB, 4 * GIB).collections;
    policy.growth_divisor = 0;
    unsigned fixed = replay(policy, 4 * GIB, 4 * GIB).collections;
    CHECK_LE(scaled, 30);
    CHECK_GE(fixed, 250);
}

TEST(any_plan_is_between_a_tenth_and_the_percentage) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 100000; i++) {
        struct gc_pacer_policy policy = policy_for(((uint64_t)nrand48(seed) + 4) << i % 12);
        policy.budget_percent = 10 + (uint64_t)nrand48(seed) % 1000;
        policy.min_budget_bytes = 1;
        uint64_t live = ((uint64_t)nrand48(seed) + 100) << i % 11;
        struct gc_plan plan = plan_for(policy, live);
        CHECK_GE(plan.budget_bytes, live / 10);
        CHECK_LE(plan.budget_bytes, live * policy.budget_percent / 100);
        CHECK(plan.budget_bytes == live / 10 || plan.target_bytes <= policy.ceiling_bytes);
    }
}

TEST(a_heap_shrinks_when_it_has_long_been_a_third_too_large) {
    struct gc_shrinker shrinker = {0};
    for (uint64_t now = GC_SECOND; now < 100 * GC_SECOND; now += GC_SECOND)
        CHECK_EQ(gc_shrinker_excess_bytes(&shrinker, now, 400, 300, 0), 0);
    CHECK_EQ(gc_shrinker_excess_bytes(&shrinker, 100 * GC_SECOND, 900, 300, 0), 0);
    CHECK_EQ(gc_shrinker_excess_bytes(&shrinker, 102 * GC_SECOND, 900, 300, 0), 0);
    CHECK_EQ(gc_shrinker_excess_bytes(&shrinker, 103 * GC_SECOND, 900, 300, 0), 600);
}

TEST(a_heap_above_the_ceiling_shrinks_at_once) {
    struct gc_shrinker shrinker = {0};
    CHECK_EQ(gc_shrinker_excess_bytes(&shrinker, GC_SECOND, 390, 300, 350), 90);
}

TEST(repeated_bursts_stop_the_shrinking) {
    struct gc_shrinker shrinker = {0};
    uint64_t heap = 0;
    unsigned shrinks = 0;
    for (uint64_t second = 1; second < 600; second++) {
        uint64_t wanted = second % 10 == 1 ? 900 : 100;
        if (wanted > heap)
            gc_shrinker_note_regrowth(&shrinker, second * GC_SECOND);
        heap = gc_max(heap, wanted);
        uint64_t excess = gc_shrinker_excess_bytes(&shrinker, second * GC_SECOND, heap, wanted, 0);
        heap -= excess;
        shrinks += excess != 0;
    }
    CHECK_EQ(shrinks, 2);
}

TEST(a_phase_gets_a_marker_for_each_share) {
    CHECK_EQ(gc_pacer_markers(0, 4 * GC_MIB, 16), 1);
    CHECK_EQ(gc_pacer_markers(4 * GC_MIB - 1, 4 * GC_MIB, 16), 1);
    CHECK_EQ(gc_pacer_markers(10 * GC_MIB, 4 * GC_MIB, 16), 3);
    CHECK_EQ(gc_pacer_markers(GIB, 4 * GC_MIB, 16), 16);
    CHECK_EQ(gc_pacer_markers(1, 0, 16), 16);
}

static struct gc_plan concurrent_plan(uint64_t limit_bytes, uint64_t runway_bytes) {
    struct gc_pacer_policy policy = policy_for(limit_bytes);
    policy.tracks_writes = true;
    return gc_pacer_plan(&policy, (struct gc_survivors){.scanned_bytes = 800 * GC_MIB,
                                                        .runway_bytes = runway_bytes});
}

TEST(a_cycle_starts_in_time_to_end_within_the_budget) {
    struct gc_plan plan = concurrent_plan(48 * GIB, 200 * GC_MIB);
    CHECK_EQ(plan.trigger_bytes, 750 * GC_MIB);
    CHECK_EQ(plan.allowance_bytes, 1000 * GC_MIB);
    CHECK_EQ(concurrent_plan(48 * GIB, 0).trigger_bytes, 900 * GC_MIB);
}

TEST(a_fast_allocator_is_allowed_up_to_the_whole_budget) {
    CHECK_EQ(concurrent_plan(48 * GIB, 400 * GC_MIB).allowance_bytes, 1200 * GC_MIB);
    struct gc_plan plan = concurrent_plan(48 * GIB, 10 * GIB);
    CHECK_EQ(plan.budget_bytes, 1000 * GC_MIB);
    CHECK_EQ(plan.allowance_bytes, 2000 * GC_MIB);
    CHECK_EQ(plan.trigger_bytes, 750 * GC_MIB);
}

TEST(any_cycle_starts_within_the_budget_and_is_allowed_no_more_than_ordinary_mode) {
    for (uint64_t limit = GIB; limit <= 16 * GIB; limit += GIB / 4) {
        uint64_t ordinary = plan_for(policy_for(limit), 800 * GC_MIB).budget_bytes;
        for (uint64_t runway = 0; runway <= 4 * GIB; runway += 32 * GC_MIB) {
            struct gc_plan plan = concurrent_plan(limit, runway);
            CHECK(plan.trigger_bytes >= plan.budget_bytes / 4);
            CHECK(plan.trigger_bytes <= plan.budget_bytes);
            CHECK(plan.budget_bytes <= plan.allowance_bytes && plan.allowance_bytes <= ordinary);
        }
    }
}

TEST(a_pause_keeps_to_its_target_while_there_is_hope) {
    const uint64_t target = GC_MILLISECOND;
    for (unsigned attempts = 0; attempts < 6; attempts++)
        CHECK_LT(gc_pacer_pause_ns(target, 2 * target, attempts), target);
    CHECK_EQ(gc_pacer_pause_ns(target, 2 * target, 6), 2 * target);
    CHECK_EQ(gc_pacer_pause_ns(target, 2 * target, 8), 8 * target);
    CHECK_EQ(gc_pacer_pause_ns(target, 20 * target, 0), 20 * target);
}

TEST(gaps_between_stalls_keep_the_utilization) {
    unsigned short seed[3] = {4, 5, 6};
    for (uint64_t percent = 30; percent <= 80; percent += 10) {
        static struct gc_history history;
        history = (struct gc_history){0};
        for (uint64_t now = GC_SECOND; now < 3 * GC_SECOND;) {
            uint64_t stall = gc_min(50000 + (uint64_t)nrand48(seed) % 1500000, GC_MILLISECOND);
            gc_history_add_pause(&history, now, now, now + stall);
            now += stall + gc_pacer_gap_ns(stall, GC_MILLISECOND, percent);
        }
        double utilization = 100 * gc_history_utilization(&history, GC_WINDOW_10_MS);
        CHECK_GE(utilization, percent - 0.01);
        CHECK_LE(utilization, percent + 5);
    }
}

TEST(predicted_full_pause_scales_with_live_bytes) {
    struct gc_pause_model model = {0};
    CHECK_EQ(gc_pause_model_predict_ns(&model, false, GIB), 0);

    struct gc_cycle_record cycle = {
        .kind = GC_CYCLE_FULL, .pause_ns = 10 * GC_MILLISECOND, .live_bytes = GIB};
    gc_pause_model_add_cycle(&model, &cycle);
    CHECK_EQ(gc_pause_model_predict_ns(&model, false, 3 * GIB), 30 * GC_MILLISECOND);

    // The pauses of a concurrent cycle do not include its marking, so its CPU time is used.
    cycle.kind = GC_CYCLE_CONCURRENT;
    cycle.cpu_ns = 80 * GC_MILLISECOND;
    gc_pause_model_add_cycle(&model, &cycle);
    CHECK_EQ(gc_pause_model_predict_ns(&model, false, GIB), 80 * GC_MILLISECOND);
}

TEST(predicted_minor_pause_decays_with_each_other_cycle) {
    struct gc_pause_model model = {0};
    gc_pause_model_add_cycle(
        &model, &(struct gc_cycle_record){.kind = GC_CYCLE_MINOR, .pause_ns = 64 * GC_MILLISECOND});
    CHECK_EQ(gc_pause_model_predict_ns(&model, true, GIB), 64 * GC_MILLISECOND);
    gc_pause_model_add_cycle(&model, &(struct gc_cycle_record){.kind = GC_CYCLE_CONCURRENT});
    CHECK_EQ(gc_pause_model_predict_ns(&model, true, GIB), 48 * GC_MILLISECOND);
}
