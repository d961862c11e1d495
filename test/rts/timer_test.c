// Timers, and the heap that orders them.
#include <math.h>

#include "rts/stats.h"
#include "rts/timer_heap.h"
#include "test/rts/harness.h"

#define TIMERS 50000
#define DELAYS 500
#define DELAY_STEP_US 100

static uint64_t started_ns;

// The delay is in the upper part of `number`, so the numbers have to arrive in rising order.
RTS_STEP(expect_in_order) {
    CHECK_GT(ARGUMENTS->number, self()->last);
    self()->last = ARGUMENTS->number;
    uint64_t delay_ns = ARGUMENTS->number / TIMERS * DELAY_STEP_US * GC_MICROSECOND;
    CHECK_GE(gc_now_ns(), started_ns + delay_ns);
    return ++self()->count == TIMERS ? finish() : rts_done(NULL);
}

RTS_STEP(set_timers) {
    sleep_ms((int)ARGUMENTS->number);
    for (int64_t i = 0; i < TIMERS; i++) {
        int64_t delay = i * 7919 % DELAYS + 1;
        rts_after((double)(delay * DELAY_STEP_US) / 1e6,
                  CALL(expect_in_order, .number = delay * TIMERS + i));
    }
    return rts_done(NULL);
}

TEST(timers_fire_in_order_and_never_early) {
    start(4);
    started_ns = gc_now_ns();
    rts_send(new_probe(), CALL(set_timers));
    run();
    struct rts_stats stats;
    rts_get_stats(&stats);
    CHECK_EQ(stats.timers_fired, TIMERS);
    CHECK_EQ(stats.timers_pending, 0);
}

RTS_STEP(tick_for_ever) {
    rts_after(0.001, closure);
    return rts_done(NULL);
}

RTS_STEP(set_distant_timers) {
    rts_after(3600, CALL(finish_step));
    rts_after(INFINITY, CALL(finish_step));
    return rts_done(NULL);
}

TEST(timers_that_are_overdue_when_set_keep_their_order) {
    start(4);
    started_ns = gc_now_ns();
    rts_send(new_probe(), CALL(set_distant_timers));
    rts_send(new_probe(), CALL(tick_for_ever));
    struct probe *late = new_probe();
    rts_send(late, CALL(set_timers, .number = 40));
    run();
    CHECK_EQ(late->count, TIMERS);
}

RTS_STEP(check_baseline) {
    if (self()->count++ == 0)
        self()->last = (int64_t)self()->header.queue->baseline_ns;
    CHECK_EQ(self()->header.queue->baseline_ns - self()->last,
             (self()->count - 1) * 2 * GC_MILLISECOND);
    sleep_ms(1);
    rts_after(0.002, closure);
    return self()->count == 20 ? finish() : rts_done(NULL);
}

TEST(a_period_does_not_drift) {
    start(4);
    rts_send(new_probe(), CALL(check_baseline));
    run();
}

RTS_STEP(expect_next) {
    CHECK_EQ(ARGUMENTS->number, self()->count++);
    return self()->count == 4 ? finish() : rts_done(NULL);
}

RTS_STEP(mix_zero_delays) {
    rts_after(0.001, CALL(expect_next, .number = 3));
    rts_after(0, CALL(expect_next, .number = 0));
    rts_send(self(), CALL(expect_next, .number = 1));
    rts_after(NAN, CALL(expect_next, .number = 2));
    return rts_done(NULL);
}

TEST(no_delay_is_an_ordinary_send) {
    start(4);
    struct probe *probe = new_probe();
    rts_send(probe, CALL(mix_zero_delays));
    run();
}

static void send_padding(void) {
    for (int i = 0; i < 100000; i++)
        rts_send(new_probe(), CALL(return_number));
}

RTS_STEP(set_overdue_among_sends) {
    sleep_ms(5);
    rts_after(0.003, CALL(expect_next, .number = 3));
    send_padding();
    rts_after(0.002, CALL(expect_next, .number = 2));
    rts_after(0.001, CALL(expect_next, .number = 1));
    send_padding();
    rts_after(0, CALL(expect_next, .number = 0));
    return rts_done(NULL);
}

TEST(an_overdue_timer_overtakes_nothing_from_the_same_message) {
    start(4);
    rts_send(new_probe(), CALL(set_overdue_among_sends));
    run();
}

RTS_STEP(set_past_timers) {
    rts_after(-INFINITY, CALL(return_number));
    rts_after(-1, CALL(finish_step));
    return rts_done(NULL);
}

TEST(a_negative_delay_is_due_at_once) {
    start(4);
    rts_send(new_probe(), CALL(set_past_timers));
    run();
}

#define HEAP_TIMERS 1000

// The first of the earliest that have not been taken, by a plain search.
static struct rts_message *expected_next(struct rts_message *timers, int count) {
    struct rts_message *best = NULL;
    for (int i = 0; i < count; i++)
        if (!timers[i].future && (!best || timers[i].baseline_ns < best->baseline_ns))
            best = &timers[i];
    return best;
}

TEST(the_heap_agrees_with_a_plain_search) {
    static struct rts_timer_heap heap;
    static struct rts_message timers[HEAP_TIMERS];
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed, now_ns = next_random(&random) >> 2;
        int count = 0;
        for (;;) {
            if (count < HEAP_TIMERS && next_random(&random) % 3) {
                uint64_t delay_ns = next_random(&random) % 8 << next_random(&random) % 40;
                timers[count] = (struct rts_message){.baseline_ns = now_ns + delay_ns};
                rts_timer_heap_add(&heap, &timers[count++]);
                continue;
            }
            struct rts_message *expected = expected_next(timers, count);
            CHECK_EQ(rts_timer_heap_earliest(&heap), expected ? expected->baseline_ns : GC_NEVER);
            if (!expected && count == HEAP_TIMERS)
                break;
            now_ns += UINT64_C(1) << next_random(&random) % 38;
            struct rts_message *taken = rts_timer_heap_take(&heap, now_ns);
            CHECK_EQ(taken != NULL, expected && expected->baseline_ns <= now_ns);
            for (; taken; taken = taken->next) {
                CHECK(taken == expected_next(timers, count));
                taken->future = 1;
            }
        }
    }
}
