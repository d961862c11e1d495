// A message, and the lists that messages form.
#pragma once

#include "acton_rts.h"
#include "gc/barrier.h"

struct __attribute__((may_alias)) rts_message {
    const struct rts_class *type;
    struct rts_message *next; // In one list at a time: sends, timers or a mailbox.
    struct rts_actor *to;
    union {
        struct rts_cont *cont; // The next step, until the message ends.
        void *value;           // Then its result or exception.
    };
    uint64_t baseline_ns;     // On the monotonic clock; a timer's deadline.
    _Atomic uintptr_t future; // See rts/future.h.
};

// A first-in, first-out list. Zeroed is empty.
struct rts_message_list {
    struct rts_message *first;
    struct rts_message *last;
};

static inline void rts_message_list_append(struct rts_message_list *list,
                                           struct rts_message *message) {
    message->next = NULL;
    if (list->first)
        GC_STORE(list->last->next, message);
    else
        GC_STORE(list->first, message);
    GC_STORE(list->last, message);
}

static inline struct rts_message *rts_messages_reverse(struct rts_message *messages) {
    struct rts_message *reversed = NULL;
    while (messages) {
        struct rts_message *next = messages->next;
        GC_STORE(messages->next, reversed);
        reversed = messages;
        messages = next;
    }
    return reversed;
}
