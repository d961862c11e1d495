// The scheduler's statistics.
#include "gc/arithmetic.h"
#include "rts/stats.h"
#include "test/rts/harness.h"

static uint64_t bucket_total(struct rts_durations durations) {
    uint64_t total = 0;
    for (int i = 0; i < RTS_DURATION_BUCKETS; i++)
        total += durations.buckets[i];
    return total;
}

#define CALLS 200000

RTS_STEP(call_again) {
    if (self()->count++ == CALLS)
        return finish();
    return rts_await(closure, rts_send(ARGUMENTS->probe, CALL(return_number)));
}

TEST(counts_are_exact) {
    start(4);
    rts_send(new_probe(), CALL(call_again, .probe = new_probe()));
    run();

    uint64_t steps = 0;
    for (int id = 0; id <= rts_worker_count(); id++) {
        struct rts_worker_stats worker = rts_get_worker_stats(id);
        steps += worker.steps;
        CHECK_EQ(bucket_total(worker.step_time), worker.steps);
        CHECK_EQ(bucket_total(worker.bookkeeping), worker.steps);
        CHECK_LE(worker.step_time.sum_ns + worker.bookkeeping.sum_ns, worker.busy_ns);
        CHECK_EQ(worker.activity, RTS_ABSENT);
    }
    CHECK_EQ(steps, 2 * CALLS + 1);

    struct rts_stats stats;
    rts_get_stats(&stats);
    CHECK_EQ(stats.actors_created, 2);
    CHECK_EQ(stats.messages_delivered, CALLS + 1);
    CHECK_EQ(stats.mailbox_backlog, 0);
    CHECK_GT(gc_histogram_count(&stats.scheduling_delay), 0);
}

RTS_STEP(one_long_step_among_many) {
    if (++self()->count == 50000) {
        uint64_t busy_ns = rts_get_worker_stats(rts_worker_id()).busy_ns;
        sleep_ms(120);
        struct rts_worker_stats now = rts_get_worker_stats(rts_worker_id());
        CHECK_GE(now.busy_ns - busy_ns, 120 * GC_MILLISECOND);
        CHECK_EQ(now.activity, RTS_WORKING);
    }
    return self()->count == 100000 ? finish() : rts_continue(closure, NULL);
}

TEST(a_rare_long_step_is_not_missed) {
    start(1);
    rts_send(new_probe(), CALL(one_long_step_among_many));
    run();
    struct rts_durations time = rts_get_worker_stats(rts_worker_count()).step_time;
    const int from_100_ms = 7;
    CHECK_GE(time.buckets[from_100_ms] + time.buckets[from_100_ms + 1], 1);
    CHECK_GE(time.sum_ns, 100 * GC_MILLISECOND);
}

#define PRODUCERS 100
#define MESSAGES_EACH 50

static struct probe *consumer;

RTS_STEP(produce) {
    for (int i = 0; i < MESSAGES_EACH; i++)
        rts_send(consumer, CALL(return_number));
    return rts_done(NULL);
}

static atomic_bool seen;

RTS_STEP(hold_until_seen) {
    return seen ? rts_done(NULL) : rts_continue(closure, NULL);
}

RTS_STEP(watch_gauges) {
    struct rts_stats stats;
    rts_get_stats(&stats);
    if (seen && stats.longest_mailbox == 0)
        return finish();
    if (stats.longest_mailbox == PRODUCERS * MESSAGES_EACH + 1 && !seen) {
        CHECK_STR_EQ(stats.longest_mailbox_class, "Probe");
        CHECK_EQ(stats.longest_mailbox_actor_id, consumer->header.id);
        CHECK_GE(stats.mailbox_backlog, stats.longest_mailbox);
        seen = true;
    }
    rts_after(0.005, closure);
    return rts_done(NULL);
}

TEST(gauges_follow_the_backlog_of_a_slow_consumer) {
    start(4);
    consumer = new_probe();
    rts_send(consumer, CALL(hold_until_seen));
    for (int i = 0; i < PRODUCERS; i++)
        rts_send(new_probe(), CALL(produce));
    rts_send(new_probe(), CALL(watch_gauges));
    run();
}

TEST(sampled_waits_match_the_scheduling_delay_histogram) {
    start(2);
    rts_send(new_probe(), CALL(call_again, .probe = new_probe()));
    sleep_ms(11); // The first actor that becomes ready is sampled, so this wait is recorded.
    run();

    const int from_10_ms = 5;
    uint64_t count = 0, long_count = 0, sum_ns = 0, max_ns = 0;
    for (int id = 0; id <= rts_worker_count(); id++) {
        struct rts_waits waits = rts_get_worker_stats(id).waits;
        count += waits.count;
        sum_ns += waits.sum_ns;
        max_ns = gc_max(max_ns, waits.max_ns);
        for (int i = from_10_ms; i < RTS_WAIT_BUCKETS; i++)
            long_count += waits.buckets[i];
    }
    struct rts_stats stats;
    rts_get_stats(&stats);
    CHECK_EQ(count, gc_histogram_count(&stats.scheduling_delay));
    CHECK_EQ(sum_ns, stats.scheduling_delay.sum_ns);
    CHECK_EQ(max_ns, stats.scheduling_delay.max_ns);
    CHECK_GE(long_count, 1);
    CHECK_LT(long_count, count / 2);
}

static atomic_bool thief_is_pinned;

RTS_STEP(spin_on_worker_2) {
    rts_pin(2);
    thief_is_pinned = rts_worker_id() == 2;
    return rts_continue(thief_is_pinned ? CALL(spin_for_ever) : closure, NULL);
}

RTS_STEP(run_long_step) {
    sleep_ms(10);
    return rts_done(NULL);
}

// Repeats, since worker 1 may run the new actor itself before the long step.
RTS_STEP(queue_actor_behind_long_step) {
    rts_pin(1);
    if (rts_worker_id() != 1 || !thief_is_pinned)
        return rts_continue(closure, NULL);
    if (rts_get_worker_stats(2).balance_steals.count > 0)
        return finish();
    CHECK_LT(self()->count++, 1000);
    rts_send(self(), CALL(run_long_step));
    rts_send(self(), closure);
    rts_send(new_probe(), CALL(return_number));
    return rts_done(NULL);
}

TEST(a_steal_by_a_busy_worker_counts_as_balancing) {
    NEEDS_THREADS();
    start(2);
    rts_send(new_probe(), CALL(spin_on_worker_2));
    rts_send(new_probe(), CALL(queue_actor_behind_long_step));
    run();
    struct rts_worker_stats thief = rts_get_worker_stats(2);
    CHECK_GE(thief.balance_steals.actor_count, thief.balance_steals.count);
    CHECK_EQ(thief.steals, thief.balance_steals.actor_count + thief.search_steals.actor_count);
}
