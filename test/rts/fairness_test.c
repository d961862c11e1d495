// No actor and no timer waits for ever behind others, and idle workers sleep.
#include <signal.h>
#include <unistd.h>

#include "rts/queues.h"
#include "rts/staffing.h"
#include "rts/stats.h"
#include "rts/width.h"
#include "test/rts/harness.h"

#define PAIRS 40

RTS_STEP(bounce) {
    static atomic_int advanced;
    if (++self()->count == 20000 && ++advanced == 2 * PAIRS)
        return finish();
    rts_send(self()->peer, closure);
    return rts_done(NULL);
}

static void run_pairs(int workers) {
    start(workers);
    for (int i = 0; i < PAIRS; i++) {
        struct probe *first = new_probe();
        first->peer = new_probe();
        first->peer->peer = first;
        rts_send(first, CALL(bounce));
    }
    run();
}

TEST(endless_pairs_all_advance_on_one_worker) {
    run_pairs(1);
}

TEST(endless_pairs_all_advance_on_two_workers) {
    run_pairs(2);
}

TEST(endless_pairs_all_advance_on_four_workers) {
    run_pairs(4);
}

TEST(endless_pairs_all_advance_on_eight_workers) {
    run_pairs(8);
}

#define BYSTANDERS 1000 // A long backlog.

RTS_STEP(grow_without_end) {
    for (int i = 0; ARGUMENTS->number > 0 && i < 10; i++)
        rts_send(new_probe(), CALL(grow_without_end, .number = ARGUMENTS->number - 1));
    return rts_done(NULL);
}

RTS_STEP(count_bystander) {
    static atomic_int count;
    return ++count == BYSTANDERS ? finish() : rts_done(NULL);
}

static struct rts_result queue_before_bystanders(struct call *first) {
    rts_send(new_probe(), first);
    for (int i = 0; i < BYSTANDERS; i++)
        rts_send(new_probe(), CALL(count_bystander));
    return rts_done(NULL);
}

RTS_STEP(queue_tree_and_bystanders) {
    return queue_before_bystanders(CALL(grow_without_end, .number = 15));
}

TEST(a_tree_of_actors_gives_way_to_a_long_backlog) {
    start(1);
    rts_send(new_probe(), CALL(queue_tree_and_bystanders));
    run();
}

RTS_STEP(hand_off_and_gather) {
    struct rts_worker *worker = rts_workers.all[rts_worker_id()];
    int64_t backlog = rts_deque_length(&worker->backlog);
    CHECK_GE(backlog, BYSTANDERS);
    CHECK(rts_queues_hand_off(worker));
    CHECK_EQ(rts_queues_stealable(worker), 0);
    rts_queues_gather(worker);
    CHECK_EQ(rts_deque_length(&worker->backlog), backlog);
    CHECK_EQ(rts_deque_length(&worker->events), 0);
    return rts_done(NULL);
}

RTS_STEP(queue_hand_off_and_bystanders) {
    return queue_before_bystanders(CALL(hand_off_and_gather));
}

TEST(a_backlog_that_is_handed_off_does_not_hold_up_events) {
    NEEDS_THREADS();
    start(1);
    rts_send(new_probe(), CALL(queue_hand_off_and_bystanders));
    run();
}

RTS_STEP(continue_for_ever) {
    return rts_continue(closure, NULL);
}

RTS_STEP(pin_and_spin) {
    rts_pin(rts_worker_id());
    return rts_continue(CALL(spin_for_ever), NULL);
}

RTS_STEP(tick_then_terminate) {
    if (++self()->count == 20)
        kill(getpid(), SIGTERM);
    rts_after(0.001, closure);
    return rts_done(NULL);
}

TEST(timers_and_sigterm_get_through_endless_work) {
    start(1);
    rts_send(new_probe(), CALL(spin_for_ever));
    rts_send(new_probe(), CALL(pin_and_spin));
    rts_send(new_probe(), CALL(continue_for_ever));
    struct probe *ticker = new_probe();
    rts_send(ticker, CALL(tick_then_terminate));
    CHECK_EQ(rts_run(), 0);
    CHECK_GE(ticker->count, 20);
}

static atomic_bool released;

RTS_STEP(block) {
    block_until(&released);
    return rts_done(NULL);
}

RTS_STEP(compute) {
    while (!released)
        continue;
    return rts_done(NULL);
}

RTS_STEP(release) {
    released = true;
    return finish();
}

RTS_STEP(release_after_ticks) {
    rts_after(0.01, ++self()->count < 5 ? closure : CALL(release));
    return rts_done(NULL);
}

// All but one worker are held, by actors that are queued ahead of the one that releases them.
static const struct rts_class *holder;

RTS_STEP(hold_workers) {
    for (int i = 1; i < rts_worker_count(); i++)
        rts_send(new_probe(), CALL(*holder));
    rts_send(new_probe(), CALL(release_after_ticks));
    return rts_done(NULL);
}

static void run_with_held_workers(const struct rts_class *step) {
    start(12);
    holder = step;
    rts_send(new_probe(), CALL(hold_workers));
    run();
}

TEST(blocked_workers_strand_no_actor_or_timer) {
    NEEDS_THREADS();
    run_with_held_workers(&block);
}

TEST(computing_workers_strand_no_actor_or_timer) {
    NEEDS_THREADS();
    run_with_held_workers(&compute);
}

RTS_STEP(block_main_thread) {
    rts_pin(0);
    rts_send(new_probe(), CALL(release_after_ticks));
    return rts_await(CALL(block), rts_send(new_probe(), CALL(return_number)));
}

TEST(a_blocked_main_thread_strands_no_timer) {
    NEEDS_THREADS();
    start(2);
    rts_send(new_probe(), CALL(block_main_thread));
    run();
}

RTS_STEP(move_to) {
    if (self()->count++)
        return rts_continue(CALL(*holder), NULL);
    rts_pin((int)ARGUMENTS->number);
    return rts_continue(closure, NULL);
}

RTS_STEP(queue_then_block) {
    if (self()->count++ == 0) {
        rts_pin(1);
        return rts_continue(closure, NULL);
    }
    sleep_ms(20); // Until the other worker is busy.
    rts_send(self(), CALL(block));
    rts_send(new_probe(), CALL(release));
    return rts_done(NULL);
}

TEST(a_worker_with_endless_work_still_rescues_a_stranded_actor) {
    NEEDS_THREADS();
    start(2);
    holder = &spin_for_ever;
    rts_send(new_probe(), CALL(move_to, .number = 2));
    rts_send(new_probe(), CALL(queue_then_block));
    run();
}

static uint64_t total_sleeps(void) {
    uint64_t sleeps = 0;
    for (int id = 1; id <= rts_worker_count(); id++)
        sleeps += rts_get_worker_stats(id).sleeps;
    return sleeps;
}

RTS_STEP(pass_on) {
    if (++ARGUMENTS->number == 1000000)
        return finish();
    rts_send(self()->peer, closure);
    return rts_done(NULL);
}

TEST(a_chain_of_messages_wakes_no_other_worker) {
    start(8);
    struct probe *first = new_probe();
    first->peer = new_probe();
    first->peer->peer = first;
    rts_send(first, CALL(pass_on));
    run();
    CHECK_LT(total_sleeps(), 1000);
}

RTS_STEP(wait_a_while) {
    rts_after(0.5, CALL(finish_step));
    return rts_done(NULL);
}

TEST(idle_workers_stay_asleep) {
    start(8);
    rts_send(new_probe(), CALL(wait_a_while));
    run();
    CHECK_LE(total_sleeps(), 8 * 4);
}

TEST(extra_workers_stand_in_only_for_those_that_are_held_up) {
    struct rts_staffing_view busy = {.cpus = 2, .awake = 2, .cpus_used = 2, .actors_wait = true};
    CHECK_EQ(rts_staffing_extra(0, busy), 0);
    CHECK_EQ(rts_staffing_extra(3, busy), 0);

    struct rts_staffing_view computing = busy;
    computing.slow = 2;
    computing.stalled = 1;
    CHECK_EQ(rts_staffing_extra(0, computing), 0);
    computing.stalled = 2;
    CHECK_EQ(rts_staffing_extra(0, computing), 1);
    computing.actors_wait = false;
    CHECK_EQ(rts_staffing_extra(0, computing), 0);

    struct rts_staffing_view blocked = busy;
    blocked.slow = 1;
    blocked.cpus_used = 1;
    CHECK_EQ(rts_staffing_extra(0, blocked), 1);

    struct rts_staffing_view recovered = {.cpus = 2, .awake = 4, .slow = 4, .cpus_used = 2};
    CHECK_EQ(rts_staffing_extra(2, recovered), 2);
    recovered.review = true;
    CHECK_EQ(rts_staffing_extra(2, recovered), 0);
}

// The mean width over a second of ticks, for a program that runs fastest on `best` of 16 CPUs.
static double mean_width(struct rts_width *state, int best) {
    int width = state->settled ? state->settled : 16, sum = 0;
    for (int tick = 0; tick < 1000; tick++, sum += width) {
        double rate = width <= best ? 50.0 * width : 50.0 * best * best / width;
        width = rts_width_tick(state, 16, width, true, tick % 7 ? rate : rate / 3);
    }
    return sum / 1000.0;
}

TEST(the_width_follows_what_runs_fastest) {
    struct rts_width state = {0};
    CHECK_GT(mean_width(&state, 16), 15.8);
    mean_width(&state, 1);
    CHECK_LT(mean_width(&state, 1), 1.1);
    mean_width(&state, 4);
    CHECK_LT(__builtin_fabs(mean_width(&state, 4) - 4), 0.1);
    CHECK_LT(rts_width_tick(&state, 16, 4, false, 0), 16);
    CHECK_EQ(rts_width_tick(&state, 16, 4, false, 0), 16);
}
