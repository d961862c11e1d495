// An actor's outbox: the sends of its current message that have not been delivered. It is a
// circular list, and `last_send` is the newest. Only the worker that runs the actor uses it.
#pragma once

#include "rts/message.h"

// Inserts `message` after `previous`, or as the oldest send if that is NULL.
static inline void rts_outbox_insert(struct rts_actor *actor, struct rts_message *previous,
                                     struct rts_message *message) {
    struct rts_message *last = actor->last_send;
    if (last) {
        struct rts_message *predecessor = previous ? previous : last;
        GC_STORE(message->next, predecessor->next);
        GC_STORE(predecessor->next, message);
    } else {
        message->next = message;
    }
    if (previous == last)
        GC_STORE(actor->last_send, message);
}

// Drops the sends after `last_kept`, or all if that is NULL.
static inline void rts_outbox_truncate(struct rts_actor *actor, struct rts_message *last_kept) {
    if (last_kept)
        GC_STORE(last_kept->next, actor->last_send->next);
    GC_STORE(actor->last_send, last_kept);
}

// Empties the outbox, and returns its sends as a list that starts with the oldest.
static inline struct rts_message *rts_outbox_take(struct rts_actor *actor) {
    struct rts_message *last = actor->last_send;
    if (!last)
        return NULL;
    struct rts_message *first = last->next;
    last->next = NULL;
    actor->last_send = NULL;
    return first;
}
