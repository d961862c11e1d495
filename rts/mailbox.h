// An actor's mailbox: lock-free, unbounded, first in first out.
//
// Senders push on the stack `arrivals`; the actor takes it whole and reverses it into its private
// `queue`. `arrivals` is NULL exactly when the actor is idle, so the one atomic step that adds a
// message also tells its sender whether it has to schedule the actor. Every write to `arrivals`
// releases and acquires, which hands the actor's state from one worker to the next.
#pragma once

#include "rts/base.h"
#include "rts/crowding.h"
#include "rts/message.h"

// `arrivals` is empty, but the actor is scheduled, running or awaiting.
#define RTS_MAILBOX_BUSY ((struct rts_message *)1)

// Private: moves the arrivals to the queue, which is empty. By whoever has the actor.
static inline void rts_mailbox_take_arrivals(struct rts_actor *actor) {
    GC_STORE(actor->queue,
             rts_messages_reverse(atomic_exchange(&actor->arrivals, RTS_MAILBOX_BUSY)));
}

// Adds the `count` messages from `first` to `last`, whose link is NULL. True if the actor was idle:
// the caller then has to schedule it. Any thread.
static inline bool rts_mailbox_push(struct rts_actor *actor, struct rts_message *first,
                                    struct rts_message *last, uint32_t count) {
    struct rts_message *top = rts_peek(&actor->arrivals);
    if (!top && atomic_compare_exchange_strong(&actor->arrivals, &top, RTS_MAILBOX_BUSY)) {
        // The actor is ours, so the messages can skip the stack and `pushed`.
        GC_STORE(actor->queue, first);
        rts_count(&actor->popped, -count);
        rts_crowding_note(actor, 0, count);
        return true;
    }

    uint32_t pushed = atomic_fetch_add_explicit(&actor->pushed, count, memory_order_relaxed);
    rts_crowding_note(actor, pushed, count);
    rts_messages_reverse(first);
    do
        GC_STORE(first->next, top == RTS_MAILBOX_BUSY ? NULL : top);
    while (!atomic_compare_exchange_weak(&actor->arrivals, &top, last));
    gc_record_store(&actor->arrivals, (uintptr_t)last);
    if (top)
        return false;
    // It went idle meanwhile.
    rts_mailbox_take_arrivals(actor);
    return true;
}

// Drops the current message. False if that leaves the actor idle, and no longer the caller's.
static inline bool rts_mailbox_advance(struct rts_actor *actor) {
    struct rts_message *ended = actor->queue;
    GC_STORE(actor->queue, ended->next);
    ended->next = NULL; // Or a future that the program keeps would keep all later messages.
    rts_count(&actor->popped, 1);
    if (actor->queue)
        return true;

    struct rts_message *top = rts_peek(&actor->arrivals);
    if (top == RTS_MAILBOX_BUSY) {
        rts_crowding_forget(actor);
        if (atomic_compare_exchange_strong(&actor->arrivals, &top, NULL))
            return false;
    }
    rts_mailbox_take_arrivals(actor);
    return true;
}
