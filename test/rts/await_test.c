// Futures and exceptions.
#include "rts/stats.h"
#include "test/rts/harness.h"

static uint64_t unhandled_exceptions(void) {
    struct rts_stats stats;
    rts_get_stats(&stats);
    return stats.unhandled_exceptions;
}

RTS_STEP(call_again) {
    CHECK_EQ((intptr_t)argument, self()->count);
    if (++self()->count == 100000)
        return finish();
    struct call *request = CALL(return_number, .number = self()->count);
    return rts_await(closure, rts_send(ARGUMENTS->probe, request));
}

TEST(an_await_gives_the_result) {
    start(4);
    rts_send(new_probe(), CALL(call_again, .probe = new_probe()));
    run();
}

#define WAITERS 100

RTS_STEP(count_result) {
    static atomic_int results;
    CHECK_EQ((intptr_t)argument, 5);
    if (self()->count++ == 0)
        return rts_await(closure, ARGUMENTS->future); // It has ended by now.
    return ++results == WAITERS ? finish() : rts_done(NULL);
}

RTS_STEP(await_shared) {
    return rts_await(CALL(count_result, .future = ARGUMENTS->future), ARGUMENTS->future);
}

RTS_STEP(share_future) {
    struct rts_message *future = rts_after(0.02, CALL(return_number, .number = 5));
    for (int i = 0; i < WAITERS; i++)
        rts_send(new_probe(), CALL(await_shared, .future = future));
    return rts_done(NULL);
}

TEST(many_actors_await_one_future_more_than_once) {
    start(4);
    rts_send(new_probe(), CALL(share_future));
    run();
}

RTS_STEP(nap) {
    sleep_ms(30);
    return rts_done(NULL);
}

RTS_STEP(note_resumed) {
    self()->count = 1;
    return rts_done(NULL);
}

RTS_STEP(await_nap) {
    return rts_await(CALL(note_resumed), rts_send(new_probe(), CALL(nap)));
}

RTS_STEP(expect_resumed) {
    CHECK_EQ(self()->count, 1);
    return finish();
}

TEST(an_actor_that_awaits_handles_no_other_message) {
    start(4);
    struct probe *waiter = new_probe();
    rts_send(waiter, CALL(await_nap));
    rts_send(waiter, CALL(expect_resumed));
    run();
}

#define SINKS 64
#define SENDS_PER_ROUND 2048
#define ROUNDS 300
static struct probe *sinks[SINKS];

RTS_STEP(expect_next) {
    static atomic_int received;
    CHECK_EQ(ARGUMENTS->number, self()->count++);
    return ++received == ROUNDS * SENDS_PER_ROUND ? finish() : rts_done(NULL);
}

// The awaited message is the first of many, and ends on another worker during their delivery.
RTS_STEP(await_first_of_many) {
    if (self()->last++ == ROUNDS)
        return rts_done(NULL);
    struct rts_message *first = rts_send(ARGUMENTS->probe, CALL(return_number));
    for (int i = 0; i < SENDS_PER_ROUND; i++, self()->count++)
        rts_send(sinks[i % SINKS], CALL(expect_next, .number = self()->count / SINKS));
    return rts_await(closure, first);
}

RTS_STEP(pin_to_last_worker) {
    CHECK(rts_pin(rts_worker_count()));
    return rts_done(NULL);
}

TEST(a_waiter_resumes_only_when_its_sends_are_delivered) {
    start(2);
    for (int i = 0; i < SINKS; i++)
        sinks[i] = new_probe();
    struct probe *server = new_probe();
    rts_send(server, CALL(pin_to_last_worker));
    rts_send(new_probe(), CALL(await_first_of_many, .probe = server));
    run();
}

RTS_STEP(fail_now) {
    return rts_fail("on purpose");
}

RTS_STEP(must_not_run) {
    FAIL("an await of a failed message returned");
}

RTS_STEP(outer_handler) {
    CHECK_STR_EQ(rts_end_try(), "on purpose");
    CHECK_EQ(self()->count, 1);
    CHECK_EQ(unhandled_exceptions(), 0);
    return finish();
}

RTS_STEP(inner_handler) {
    CHECK_STR_EQ(rts_end_try(), "on purpose");
    self()->count++;
    return rts_await(CALL(must_not_run), ARGUMENTS->future); // Has failed already.
}

RTS_STEP(call_failing) {
    return rts_await(CALL(must_not_run), rts_send(new_probe(), CALL(fail_now)));
}

RTS_STEP(catch_through_two_calls) {
    struct rts_message *future = rts_send(new_probe(), CALL(call_failing));
    rts_try(CALL(outer_handler));
    rts_try(CALL(must_not_run));
    CHECK(rts_end_try() == NULL);
    rts_try(CALL(inner_handler, .future = future));
    return rts_await(CALL(must_not_run), future);
}

TEST(an_exception_travels_through_waiters_to_the_innermost_handler) {
    start(4);
    rts_send(new_probe(), CALL(catch_through_two_calls));
    run();
}

RTS_STEP(expect_one_unhandled) {
    CHECK_EQ(unhandled_exceptions(), 1);
    return finish();
}

RTS_STEP(send_then_fail) {
    rts_send(self(), CALL(expect_one_unhandled));
    return rts_fail("nobody waits");
}

static void fail_unawaited(void) {
    start(4);
    rts_send(new_probe(), CALL(send_then_fail));
    run();
}

TEST(an_unhandled_exception_is_reported_and_the_actor_carries_on) {
    struct check_outcome outcome = check_in_child(fail_unawaited);
    CHECK_EQ(outcome.status, 0);
    CHECK_STR_EQ(outcome.output, "Unhandled exception in actor: Probe[-11]:\n  nobody waits\n");
}

static void set_timer_outside_actor(void) {
    start(1);
    rts_after(1, CALL(finish_step));
}

TEST(a_call_that_needs_an_actor_says_so) {
    struct check_outcome outcome = check_in_child(set_timer_outside_actor);
    CHECK_EQ(outcome.status, 1);
    CHECK_STR_EQ(outcome.output, "ERROR: rts_after() was called outside an actor.\n");
}
