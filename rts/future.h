// The await protocol. A message's `future` word holds the stack of actors that wait for it, until
// one exchange replaces that with how the message ended.
//
// An actor joins the waiters before it delivers its sends, or a prompt failure would find nobody
// waiting and be reported as unhandled. It must not resume until all those sends are delivered, or
// its next ones could overtake them. So it may hold a gate, `delivering`: the end of the delivery
// and the end of the future each clear it, and whichever comes second resumes the actor.
#pragma once

#include "rts/base.h"
#include "rts/message.h"

#define RTS_FUTURE_RESULT 1
#define RTS_FUTURE_EXCEPTION 2

// Adds `actor` to the waiters, after which another thread may resume it. False if it has ended.
static inline bool rts_future_wait(struct rts_message *future, struct rts_actor *actor) {
    // Pairs with rts_future_end(): we acquire its value, or it acquires the actor.
    uintptr_t waiters = atomic_load_explicit(&future->future, memory_order_acquire);
    do {
        if (waiters == RTS_FUTURE_RESULT || waiters == RTS_FUTURE_EXCEPTION)
            return false;
        GC_STORE(actor->next, (struct rts_actor *)waiters);
    } while (!atomic_compare_exchange_weak(&future->future, &waiters, (uintptr_t)actor));
    gc_record_store(&future->future, (uintptr_t)actor);
    return true;
}

// Publishes how the message ended, and returns the waiters.
static inline struct rts_actor *rts_future_end(struct rts_message *future, bool failed,
                                               void *value) {
    GC_STORE(future->value, value);
    uintptr_t ending = failed ? RTS_FUTURE_EXCEPTION : RTS_FUTURE_RESULT;
    return (struct rts_actor *)atomic_exchange(&future->future, ending);
}

// For a future that the caller has seen end.
static inline bool rts_future_failed(struct rts_message *future) {
    return rts_peek(&future->future) == RTS_FUTURE_EXCEPTION;
}

// Before rts_future_wait(), which publishes it.
static inline void rts_gate_hold(struct rts_actor *actor, bool hold) {
    rts_poke(&actor->delivering, hold);
}

// True if the caller came second, or there was no gate, and so has to resume the actor.
static inline bool rts_gate_pass(struct rts_actor *actor) {
    return !atomic_load(&actor->delivering) || !atomic_exchange(&actor->delivering, false);
}
