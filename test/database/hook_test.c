// The scheduler's side of a store, against a fake that records each commit and can refuse one.
#include <stdio.h>
#include <string.h>

#include "rts/delivery.h"
#include "rts/durability.h"
#include "rts/future.h"
#include "rts/timers.h"
#include "test/rts/harness.c" // NOLINT(bugprone-suspicious-include): helpers are per directory.

// Each case has one chain of causes, so only one thread writes at a time.
static char events[256];
static int commits, refused_commit;
static struct probe *caller, *callee;

static void record(const char *event) {
    size_t used = strlen(events);
    snprintf(events + used, sizeof events - used, "%s ", event);
}

static bool has_ended(struct rts_message *message) {
    uintptr_t future = atomic_load(&message->future);
    return future == RTS_FUTURE_RESULT || future == RTS_FUTURE_EXCEPTION;
}

static bool fake_save(struct rts_actor *actor, enum rts_outcome outcome, void *next, void *value) {
    static const char *const names[] = {
        [RTS_DONE] = "done", [RTS_FAIL] = "fail", [RTS_AWAIT] = "await"};
    CHECK(actor == rts_self() && !has_ended(actor->queue));
    CHECK_EQ(next != NULL, outcome == RTS_AWAIT);
    int sends = 0;
    for (struct rts_message *send = actor->last_send; send;
         send = send->next == actor->last_send ? NULL : send->next)
        sends++;

    sleep_ms(5); // Whatever was let out too early gets to run first.
    char event[64];
    snprintf(event, sizeof event, "save(%s,%d,%d)", names[outcome], sends,
             outcome == RTS_DONE ? (int)(intptr_t)value : 0);
    record(event);
    if (++commits != refused_commit)
        return true;
    finish();
    return false;
}

static void begin(int commit_to_refuse) {
    start(4);
    refused_commit = commit_to_refuse;
    rts_save_commit = fake_save;
    caller = new_probe();
    callee = new_probe();
}

RTS_STEP(answer) {
    record("answer");
    return ARGUMENTS->number ? rts_done(AS_VALUE(ARGUMENTS->number)) : rts_fail("no number");
}

RTS_STEP(got_answer) {
    CHECK_EQ((intptr_t)argument, 7);
    record("got");
    return finish();
}

RTS_STEP(caught) {
    CHECK_STR_EQ(rts_end_try(), "no number");
    record("caught");
    return finish();
}

static struct rts_message *question, *timer;

RTS_STEP(ask) {
    record("ask");
    timer = rts_after(3600, CALL(finish_step));
    question = rts_send(callee, CALL(answer, .number = ARGUMENTS->number));
    return rts_await(CALL(got_answer), question);
}

RTS_STEP(prepare) {
    rts_try(CALL(caught));
    return rts_continue(CALL(ask, .number = ARGUMENTS->number), NULL);
}

static struct rts_message *converse(int commit_to_refuse, int64_t number) {
    begin(commit_to_refuse);
    struct rts_message *first = rts_send(caller, CALL(prepare, .number = number));
    run();
    return first;
}

TEST(a_commit_is_saved_before_its_sends_and_its_result_are_seen) {
    converse(0, 7);
    CHECK_STR_EQ(events, "ask save(await,2,0) answer save(done,0,7) got save(done,0,0) ");
    CHECK_EQ(rts_timers_next_deadline(), timer->baseline_ns);
}

TEST(a_failure_is_saved_before_it_is_caught) {
    converse(0, 0);
    CHECK_STR_EQ(events, "ask save(await,2,0) answer save(fail,0,0) caught save(done,0,0) ");
}

TEST(a_refused_commit_delivers_nothing_and_sets_no_timer) {
    struct rts_message *first = converse(1, 7);
    CHECK_STR_EQ(events, "ask save(await,2,0) ");
    CHECK_EQ(rts_mailbox_length(&callee->header), 0);
    CHECK_EQ(rts_timers_next_deadline(), GC_NEVER);
    CHECK(!has_ended(first));
}

TEST(a_refused_commit_publishes_no_result) {
    converse(2, 7);
    CHECK_STR_EQ(events, "ask save(await,2,0) answer save(done,0,7) ");
    CHECK(atomic_load(&question->future) == (uintptr_t)caller);
}

TEST(a_refused_commit_publishes_no_failure) {
    converse(2, 0);
    CHECK(atomic_load(&question->future) == (uintptr_t)caller);
}

static bool refuse_callee(struct rts_actor *actor, enum rts_outcome outcome, void *next,
                          void *value) {
    (void)outcome, (void)next, (void)value;
    return actor != &callee->header;
}

RTS_STEP(finish_later) {
    rts_after(0.05, CALL(finish_step));
    return rts_done(NULL);
}

RTS_STEP(count_and_wake_caller) {
    callee->count++;
    rts_send(caller, CALL(answer, .number = 1));
    return rts_done(NULL);
}

TEST(a_refused_actor_takes_no_further_message_while_others_go_on) {
    begin(0);
    rts_save_commit = refuse_callee;
    rts_send(callee, CALL(count_and_wake_caller));
    rts_send(callee, CALL(count_and_wake_caller));
    rts_send(caller, CALL(finish_later));
    run();
    CHECK_LE(callee->count, 1);
    CHECK_STR_EQ(events, "");
}

static struct rts_message *saved_message(struct probe *to, void *cont) {
    struct rts_message *message = gc_alloc(sizeof *message);
    *message = (struct rts_message){.to = &to->header, .cont = cont};
    return message;
}

TEST(a_restored_actor_awaits_before_it_takes_other_messages) {
    begin(0);
    question = saved_message(callee, CALL(answer, .number = 7));
    rts_restore_await(saved_message(caller, CALL(got_answer)), question);
    rts_send(caller, CALL(answer));
    rts_deliver(rts_this_worker, question);
    run();
    CHECK_STR_EQ(events, "answer save(done,0,7) got save(done,0,0) ");
}

TEST(a_restored_actor_goes_on_if_its_future_had_ended) {
    begin(0);
    question = saved_message(callee, NULL);
    rts_future_end(question, false, AS_VALUE(7));
    rts_restore_await(saved_message(caller, CALL(got_answer)), question);
    run();
    CHECK_STR_EQ(events, "got save(done,0,0) ");
}

TEST(restored_ids_are_not_given_out_again) {
    begin(0);
    rts_restore_ids(-20);
    CHECK_LT(new_probe()->header.id, -20);
    rts_restore_ids(-1000000);
    CHECK_LT(rts_new_id(), -1000000);
}
