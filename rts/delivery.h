// Puts messages in mailboxes, and schedules the actors that were idle.
#pragma once

#include "rts/mailbox.h"
#include "rts/queues.h"
#include "rts/tally.h"

// Delivers `first` together with the messages after it that have the same receiver and baseline,
// in one atomic step, and returns the rest of the list. `worker` is the calling thread's, or NULL.
static inline __attribute__((always_inline)) struct rts_message *
rts_deliver(struct rts_worker *worker, struct rts_message *first) {
    struct rts_actor *to = first->to;
    struct rts_message *last = first, *rest;
    uint32_t count = 1;
    for (; (rest = last->next) && rest->to == to && rest->baseline_ns == first->baseline_ns;
         count++)
        last = rest;
    last->next = NULL;

    RTS_TALLY(worker, messages_delivered, count);
    if (rts_mailbox_push(to, first, last, count))
        rts_ready(worker, to);
    return rest;
}
