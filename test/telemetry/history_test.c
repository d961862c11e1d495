// The histogram's buckets and percentiles, and minimum mutator utilization.
#include "gc/history.h"

#include <math.h>
#include <stdlib.h>

#include "gc/clock.h"
#include "test/check.h"

static unsigned bucket_of(uint64_t duration_ns) {
    struct gc_histogram histogram = {0};
    gc_histogram_add(&histogram, duration_ns);
    unsigned bucket = 0;
    while (histogram.buckets[bucket] == 0)
        bucket++;
    return bucket;
}

TEST(buckets_are_those_of_otlp) {
    srand48(1);
    for (int i = 0; i < 20000; i++) {
        uint64_t ns = (uint64_t)exp2(6 + drand48() * 35);
        double otlp_index = ceil(log2((double)ns / 1e9) * 8) - 1;
        CHECK_EQ(bucket_of(ns), otlp_index + 1 - 8 * GC_HISTOGRAM_LOWEST_LOG2);
    }
}

TEST(a_bucket_includes_its_upper_bound) {
    CHECK_EQ(gc_histogram_bound_seconds(bucket_of(GC_SECOND)), 1);
    CHECK_EQ(bucket_of(GC_SECOND + 1), bucket_of(GC_SECOND) + 1);
    CHECK_EQ(gc_histogram_bound_seconds(bucket_of(GC_SECOND / 512)), 1.0 / 512);
    CHECK_EQ(bucket_of(0), 0);
    CHECK_EQ(bucket_of(59), 0);
    CHECK_EQ(bucket_of(60), 1);
    CHECK_EQ(bucket_of(UINT64_MAX), GC_HISTOGRAM_BUCKETS - 1);
}

TEST(percentiles_round_up_by_less_than_a_bucket) {
    struct gc_histogram halves[2] = {0};
    CHECK_EQ(gc_histogram_percentile_ns(&halves[0], 99), 0);
    for (uint64_t us = 1; us <= 1000; us++)
        gc_histogram_add(&halves[us % 2], us * GC_MICROSECOND);
    gc_histogram_merge(&halves[1], &halves[0]);
    CHECK_EQ(gc_histogram_count(&halves[1]), 1000);
    CHECK_EQ(halves[1].sum_ns, 500500 * GC_MICROSECOND);
    CHECK_GE(gc_histogram_percentile_ns(&halves[1], 50), 500000);
    CHECK_LE(gc_histogram_percentile_ns(&halves[1], 50), 500000 * 1.091);
    CHECK_EQ(gc_histogram_percentile_ns(&halves[1], 100), 1000000);
}

#define TICK_NS 10000
#define TICKS 60000

// Slides a window over every tick.
static double utilization_by_force(const bool *paused, enum gc_window window) {
    int length = (int)(gc_window_ns[window] / TICK_NS);
    int within = 0;
    int worst = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        within += paused[tick] - (tick >= length && paused[tick - length]);
        worst = within > worst ? within : worst;
    }
    return 1 - (double)worst / length;
}

TEST(utilization_is_that_of_the_worst_window) {
    for (int seed = 0; seed < 200; seed++) {
        srand48(seed);
        struct gc_history history = {0};
        bool paused[TICKS] = {0};
        int longest_pause = 1 << seed % 11;
        int longest_gap = 30 << seed % 7;
        for (int start = 0, end = 0; (end = start + 1 + (int)(lrand48() % longest_pause)) < TICKS;
             start = end + 20 + (int)(lrand48() % longest_gap)) {
            for (int tick = start; tick < end; tick++)
                paused[tick] = true;
            uint64_t start_ns = (uint64_t)start * TICK_NS;
            gc_history_add_pause(&history, start_ns, start_ns, (uint64_t)end * TICK_NS);
        }
        for (enum gc_window window = 0; window < GC_WINDOWS; window++)
            CHECK_LT(fabs(gc_history_utilization(&history, window) -
                          utilization_by_force(paused, window)),
                     1e-9);
    }
}

TEST(more_pauses_than_are_kept_still_give_their_share) {
    struct gc_history history = {0};
    for (uint64_t ns = GC_SECOND; ns < 2 * GC_SECOND; ns += 20000)
        gc_history_add_pause(&history, ns, ns, ns + 5000);
    CHECK_EQ(gc_history_utilization(&history, GC_WINDOW_100_MS), 0.75);
}

TEST(recent_utilization_forgets_old_pauses) {
    struct gc_history history = {0};
    gc_history_add_pause(&history, GC_SECOND, GC_SECOND + 7, GC_SECOND + 5 * GC_MILLISECOND);
    CHECK_EQ(gc_history_utilization_since(&history, GC_WINDOW_10_MS, GC_SECOND), 0.5);
    CHECK_EQ(gc_history_utilization_since(&history, GC_WINDOW_10_MS, 2 * GC_SECOND), 1);
    uint64_t same_slot_ns = (1 + GC_HISTORY_SECONDS) * GC_SECOND;
    gc_history_add_pause(&history, same_slot_ns, same_slot_ns, same_slot_ns + 2500000);
    CHECK_EQ(gc_history_utilization_since(&history, GC_WINDOW_10_MS, 60 * GC_SECOND), 0.75);
    CHECK_EQ(gc_history_utilization(&history, GC_WINDOW_10_MS), 0.5);
    CHECK_EQ(history.pause_max_ns, 5 * GC_MILLISECOND);
    CHECK_EQ(history.stops.max_ns, 7);
}

TEST(cycles_are_counted_and_the_latest_kept) {
    struct gc_history history = {0};
    for (uint64_t number = 1; number <= 100; number++)
        gc_history_add_cycle(&history, &(struct gc_cycle_record){.number = number,
                                                                 .kind = number % 2,
                                                                 .cause = GC_CAUSE_TIMER,
                                                                 .rule = GC_BUDGET_FLOOR});
    CHECK_EQ(history.cycles_by_kind[GC_CYCLE_MINOR], 50);
    CHECK_EQ(history.cycles_by_cause[GC_CAUSE_TIMER], 100);
    CHECK_EQ(history.cycles_by_rule[GC_BUDGET_FLOOR], 100);
    CHECK_EQ(history.cycles[99 % GC_HISTORY_CYCLES].number, 100);
}
