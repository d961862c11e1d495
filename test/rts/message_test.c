// Sends: their order, when they are delivered, and how the program exits.
#include <pthread.h>

#include "gc/collector.h"
#include "rts/stats.h"
#include "test/rts/harness.h"

#define MESSAGES 100000

RTS_STEP(expect_next) {
    CHECK_EQ(ARGUMENTS->number, self()->count++);
    return self()->count == MESSAGES ? finish() : rts_done(NULL);
}

RTS_STEP(send_in_bursts) {
    int64_t burst = self()->count % 7 + 1;
    while (burst-- && self()->count < MESSAGES)
        rts_send(ARGUMENTS->probe, CALL(expect_next, .number = self()->count++));
    if (self()->count < MESSAGES)
        rts_send(self(), closure);
    return rts_done(NULL);
}

TEST(one_senders_messages_arrive_in_order) {
    start(4);
    rts_send(new_probe(), CALL(send_in_bursts, .probe = new_probe()));
    run();
}

static void *send_from_thread(void *receiver) {
    for (int i = 0; i < MESSAGES; i++)
        rts_send(receiver, CALL(expect_next, .number = i));
    return NULL;
}

TEST(a_thread_that_is_no_worker_can_send) {
    NEEDS_THREADS();
    start(4);
    pthread_t thread;
    CHECK_EQ(gc_thread_create(&thread, NULL, send_from_thread, new_probe()), 0);
    run();
    gc_thread_join(thread);
}

RTS_STEP(relay) {
    rts_send(ARGUMENTS->probe, CALL(expect_next, .number = ARGUMENTS->number));
    return rts_done(NULL);
}

// The relay has a worker of its own, so it runs while the padding is still being delivered.
RTS_STEP(send_triangle) {
    struct probe *receiver = ARGUMENTS->probe;
    if (self()->count == MESSAGES)
        return rts_done(NULL);
    for (int i = 0; i < 8; i++)
        rts_send(new_probe(), CALL(return_number));
    rts_send(receiver, CALL(expect_next, .number = self()->count++));
    struct call *relayed = CALL(relay, .probe = receiver, .number = self()->count++);
    return rts_await(closure, rts_send(self()->peer, relayed));
}

RTS_STEP(pin_to_last_worker) {
    CHECK(rts_pin(rts_worker_count()));
    return rts_done(NULL);
}

TEST(a_message_arrives_before_those_that_a_later_one_causes) {
    start(2);
    struct probe *sender = new_probe();
    sender->peer = new_probe();
    rts_send(sender->peer, CALL(pin_to_last_worker));
    rts_send(sender, CALL(send_triangle, .probe = new_probe()));
    run();
}

static atomic_bool sender_ended;

RTS_STEP(expect_sender_ended) {
    CHECK(sender_ended);
    return finish();
}

RTS_STEP(linger) {
    sleep_ms(1);
    if (--ARGUMENTS->number)
        return rts_continue(closure, NULL);
    sender_ended = true;
    return rts_done(NULL);
}

RTS_STEP(send_and_linger) {
    rts_send(new_probe(), CALL(expect_sender_ended));
    return rts_continue(CALL(linger, .number = 50), NULL);
}

TEST(sends_wait_for_the_end_of_the_message_even_if_it_is_preempted) {
    start(4);
    rts_send(new_probe(), CALL(send_and_linger));
    run();
}

RTS_STEP(exit_with) {
    CHECK_EQ(self()->count++, 0);
    rts_stop((int)ARGUMENTS->number);
    return rts_continue(closure, NULL);
}

RTS_STEP(must_not_run) {
    FAIL("a step started after the exit");
}

RTS_STEP(exit_twice) {
    struct probe *env = new_probe();
    struct rts_message *first = rts_send(env, CALL(exit_with, .number = 1));
    rts_send(env, CALL(exit_with, .number = 0));
    return rts_await(CALL(must_not_run), first);
}

TEST(the_first_exit_wins_and_no_step_follows_it) {
    start(4);
    rts_send(new_probe(), CALL(exit_twice));
    CHECK_EQ(rts_run(), 1);
}

TEST(an_exit_before_the_start_runs_nothing) {
    start(4);
    rts_send(new_probe(), CALL(must_not_run));
    rts_stop(7);
    rts_stop(8);
    CHECK_EQ(rts_run(), 7);
}

#define MAKERS 8
#define ACTORS_EACH 10000
static atomic_bool id_taken[2 * MAKERS * ACTORS_EACH];

RTS_STEP(make_actors) {
    static atomic_int finished;
    for (int i = 0; i < ACTORS_EACH; i++) {
        int64_t id = new_probe()->header.id;
        CHECK(id < 0 && -id < (int64_t)sizeof id_taken);
        CHECK(!atomic_exchange(&id_taken[-id], true));
    }
    return ++finished == MAKERS ? finish() : rts_done(NULL);
}

TEST(ids_are_negative_and_unique) {
    start(4);
    CHECK_EQ(new_probe()->header.id, -11);
    for (int i = 0; i < MAKERS; i++)
        rts_send(new_probe(), CALL(make_actors));
    run();
}

RTS_STEP(grow_tree) {
    static atomic_int leaves;
    if (ARGUMENTS->number) {
        for (int i = 0; i < 10; i++)
            rts_send(new_probe(), CALL(grow_tree, .number = ARGUMENTS->number - 1));
        return rts_done(NULL);
    }
    if (++leaves == 1) {
        struct rts_stats stats;
        rts_get_stats(&stats);
        CHECK_LT(stats.actors_created, 10000); // Breadth first would have made over 100,000.
    }
    return leaves == 100000 ? finish() : rts_done(NULL);
}

TEST(a_tree_of_actors_grows_depth_first) {
    start(1);
    rts_send(new_probe(), CALL(grow_tree, .number = 5));
    run();
}
