// Runs actors. An actor's turn lasts until it is idle, awaits or is preempted between two steps.
#include "rts/turn.h"

#include <inttypes.h>

#include "gc/safepoint.h"
#include "rts/delivery.h"
#include "rts/durability.h"
#include "rts/future.h"
#include "rts/handler.h"
#include "rts/language.h"
#include "rts/logging.h"
#include "rts/outbox.h"
#include "rts/pause.h"
#include "rts/runtime.h"
#include "rts/timers.h"

// What a commit leaves the worker to do.
enum sequel {
    SEQUEL_RESUME,      // Go on with this actor.
    SEQUEL_FIRST_SEND,  // Its turn is over; go on with the receiver of its first send.
    SEQUEL_OTHER_PARTY, // The same, with the actor that it awaits or that awaited it.
};

bool (*rts_save_commit)(struct rts_actor *actor, enum rts_outcome outcome, void *next, void *value);

#define HOT static inline __attribute__((always_inline))

// For sends that start with a timer. Timers may be due already, so they are set together and after
// the sends to their own actor, which they must not overtake. A last send to another actor has to
// stay last, since its end may resume this one; it is returned.
static __attribute__((noinline)) struct rts_message *
deliver_with_timers(struct rts_worker *worker, struct rts_message *sends, uint64_t baseline_ns) {
    struct rts_actor *sender = sends->to;
    struct rts_message_list timers = {0}, others = {0};
    while (sends && (sends->next || sends->to == sender)) {
        struct rts_message *send = sends;
        sends = send->next;
        rts_message_list_append(send->baseline_ns == baseline_ns ? &others : &timers, send);
    }
    while (others.first)
        others.first = rts_deliver(worker, others.first);
    rts_timers_add(timers.first);
    return sends;
}

// A send with a baseline of its own is a timer.
HOT void deliver_sends(struct rts_worker *worker, struct rts_message *sends, uint64_t baseline_ns) {
    while (sends)
        sends = RTS_LIKELY(sends->baseline_ns == baseline_ns)
                    ? rts_deliver(worker, sends)
                    : deliver_with_timers(worker, sends, baseline_ns);
}

HOT enum sequel commit_await(struct rts_worker *worker, struct rts_actor *actor,
                             struct rts_result result) {
    struct rts_message *message = actor->queue, *future = result.value;
    uint64_t baseline_ns = message->baseline_ns;
    GC_STORE(message->cont, result.next);
    GC_STORE(actor->argument, future);
    actor->phase = PHASE_AWAITING;

    // The usual future is the last send, which cannot end before all are delivered.
    bool gated = actor->last_send && actor->last_send != future;
    struct rts_message *sends = rts_outbox_take(actor);
    rts_gate_hold(actor, gated);
    bool waiting = rts_future_wait(future, actor);
    deliver_sends(worker, sends, baseline_ns);
    return !waiting || (gated && rts_gate_pass(actor)) ? SEQUEL_RESUME : SEQUEL_OTHER_PARTY;
}

HOT enum sequel commit_end(struct rts_worker *worker, struct rts_actor *actor,
                           struct rts_result result) {
    struct rts_message *message = actor->queue;
    deliver_sends(worker, rts_outbox_take(actor), message->baseline_ns);

    bool failed = result.outcome == RTS_FAIL;
    struct rts_actor *waiters = rts_future_end(message, failed, result.value);
    if (RTS_UNLIKELY(failed && !waiters)) {
        rts_count(&worker->unhandled_exceptions, 1);
        rts_language.report_unhandled(actor, result.value);
    }
    struct rts_actor *last_receiver = worker->readied;
    while (waiters) {
        struct rts_actor *waiter = waiters;
        waiters = waiter->next;
        if (rts_gate_pass(waiter))
            rts_ready(worker, waiter);
    }
    bool answered = worker->readied != last_receiver;

    actor->catcher = NULL;
    rts_count(&worker->messages_ended, 1);
    if (!rts_mailbox_advance(actor))
        return answered ? SEQUEL_OTHER_PARTY : SEQUEL_FIRST_SEND;
    if (!answered)
        return SEQUEL_RESUME;
    // The waiter goes first: this actor's messages may never run out.
    struct rts_actor *waiter = worker->readied;
    worker->readied = waiter->next;
    rts_ready(worker, actor);
    rts_ready(worker, waiter);
    return SEQUEL_OTHER_PARTY;
}

// The one place where the effects of a message's steps become visible to other actors: first the
// sends, then the result. Unless told to resume it, the caller must not touch the actor again.
HOT enum sequel commit(struct rts_worker *worker, struct rts_actor *actor, struct rts_result result,
                       bool saves) {
    if (saves && !rts_save_commit(actor, result.outcome, result.next, result.value))
        return SEQUEL_FIRST_SEND; // There is none, and the actor stays busy for good.
    return result.outcome == RTS_AWAIT ? commit_await(worker, actor, result)
                                       : commit_end(worker, actor, result);
}

void rts_restore_await(struct rts_message *message, struct rts_message *future) {
    struct rts_actor *actor = message->to;
    RTS_TALLY(rts_this_worker, messages_delivered, 1);
    rts_mailbox_push(actor, message, message, 1);
    if (commit_await(rts_this_worker, actor, rts_await(message->cont, future)) == SEQUEL_RESUME)
        rts_ready(rts_this_worker, actor);
}

// The result that leads to the next step of an actor that was not running.
HOT struct rts_result resume(struct rts_actor *actor) {
    struct rts_cont *cont = actor->queue->cont;
    actor->next = NULL; // A stale link would keep an actor alive.
    enum phase phase = actor->phase;
    if (phase == PHASE_UNSTARTED)
        return rts_continue(cont, rts_language.done);

    void *argument = actor->argument;
    actor->argument = NULL;
    actor->phase = PHASE_UNSTARTED;
    if (phase == PHASE_PREEMPTED)
        return rts_continue(cont, argument);
    struct rts_message *future = argument;
    return rts_future_failed(future) ? rts_fail(future->value) : rts_continue(cont, future->value);
}

static bool must_yield(struct rts_worker *worker, struct rts_actor *actor) {
    rts_meter_update(&worker->meter);
    rts_meter_arm(&worker->meter);
    return rts_is_stopping() || rts_pause_is_wanted(worker) || !rts_may_run(worker, actor) ||
           rts_queues_should_preempt(worker);
}

// What happens before a step when the meter is due. Runs the step too if it is to be sampled.
// False if the actor was put back instead, which ends the slice.
static __attribute__((noinline)) bool checkpoint(struct rts_worker *worker, struct rts_actor *actor,
                                                 struct rts_result *result) {
    struct rts_cont *cont = result->next;
    if (must_yield(worker, actor)) {
        GC_STORE(actor->queue->cont, cont);
        GC_STORE(actor->argument, result->value);
        actor->phase = PHASE_PREEMPTED;
        rts_queues_put_back(worker, actor);
        return false;
    }
    if (rts_trace_steps)
        rts_log(RTS_LOG_DEBUG, "Running %s of actor %s[%" PRId64 "]", cont->type->name,
                actor->type->name, actor->id);
    if (rts_meter_wants_sample(&worker->meter)) {
        rts_count(&worker->meter.steps, 1);
        uint64_t start_ns = gc_now_ns();
        *result = cont->type->step(cont, result->value);
        rts_meter_end_sample(&worker->meter, start_ns);
    }
    return true;
}

// Takes `result` as the outcome of the running actor's last step, and goes on from there.
HOT void take_turns(struct rts_worker *worker, struct rts_result result, bool saves) {
    struct rts_actor *actor = worker->running;
    struct rts_cont *done = rts_language.done;
    for (;;) {
        if (RTS_LIKELY(result.outcome == RTS_CONTINUE)) {
            struct rts_cont *cont = result.next;
            if (RTS_UNLIKELY(rts_meter_is_due(&worker->meter))) {
                struct rts_result pending = result; // Only this copy has to live in memory.
                if (!checkpoint(worker, actor, &pending))
                    return;
                result = pending;
                continue;
            }
            if (cont != done) {
                gc_safepoint();
                rts_count(&worker->meter.steps, 1);
                result = cont->type->step(cont, result.value);
                continue;
            }
            result.outcome = RTS_DONE;
        } else if (result.outcome == RTS_FAIL && actor->catcher) {
            GC_STORE(actor->catcher->exception, result.value);
            result = rts_continue(actor->catcher->handler, rts_language.caught);
            continue;
        }

        enum sequel sequel = commit(worker, actor, result, saves);
        if (sequel != SEQUEL_RESUME) {
            actor = worker->running = rts_queues_next(worker, sequel == SEQUEL_OTHER_PARTY);
            if (!actor)
                return;
            if (RTS_UNLIKELY(actor->ready_stamp))
                rts_queues_end_timing(worker, actor);
        } else if (worker->readied) {
            rts_queues_share(worker);
        }
        result = resume(actor);
    }
}

// The loop is compiled twice: even an untaken call in it slows a ring of actors by 5%.
static __attribute__((noinline)) void run_plain_turns(struct rts_worker *worker,
                                                      struct rts_result result) {
    take_turns(worker, result, false);
}

static __attribute__((noinline)) void run_saved_turns(struct rts_worker *worker,
                                                      struct rts_result result) {
    take_turns(worker, result, true);
}

HOT void run_turns(struct rts_worker *worker, struct rts_result result) {
    (rts_save_commit ? run_saved_turns : run_plain_turns)(worker, result);
}

static __attribute__((noinline)) void run_first_turn(struct rts_worker *worker) {
    rts_queues_begin_slice(worker);
    rts_poke(&worker->meter.checkpoint_at, 0);
    struct rts_actor *actor = worker->running = rts_queues_next(worker, false);
    if (!actor)
        return;
    if (actor->ready_stamp)
        rts_queues_end_timing(worker, actor);
    run_turns(worker, resume(actor));
}

void rts_run_slice(struct rts_worker *worker) {
    // Catches what a step raises and does not catch, any number of times.
    struct rts_handler handler = {0};
    if (_setjmp(rts_handler_push(worker, &handler)->buffer))
        run_turns(worker, rts_fail(worker->handler->exception));
    else
        run_first_turn(worker);
    rts_handler_pop(worker);
    worker->running = worker->flooder = NULL;
    rts_meter_update(&worker->meter);
}
