// Keeps track of the longest mailboxes, for the statistics. A sender enters a mailbox in a small
// table whenever its length passes a multiple of RTS_LONG_MAILBOX, and the actor leaves it when it
// goes idle. All of this is a hint: no message depends on it.
#pragma once

#include "acton_rts.h"
#include "rts/base.h"
#include "rts/stats.h"

#define RTS_CROWDED_SLOTS 16

extern struct rts_actor *_Atomic rts_crowded[RTS_CROWDED_SLOTS];

static inline struct rts_actor *_Atomic *rts_crowded_slot(const struct rts_actor *actor) {
    return &rts_crowded[(uint64_t)actor->id % RTS_CROWDED_SLOTS];
}

// Counts the current message too. Any thread.
static inline uint32_t rts_mailbox_length(struct rts_actor *actor) {
    uint32_t popped = rts_peek(&actor->popped);
    int32_t length = (int32_t)(rts_peek(&actor->pushed) - popped);
    return length > 0 ? (uint32_t)length : 0;
}

void rts_crowding_enter(struct rts_actor *actor);

// Before `count` messages join the `before` that were pushed earlier.
static inline void rts_crowding_note(struct rts_actor *actor, uint32_t before, uint32_t count) {
    if (RTS_UNLIKELY(before % RTS_LONG_MAILBOX + count >= RTS_LONG_MAILBOX))
        rts_crowding_enter(actor);
}

// The table must not keep an idle actor alive.
static inline void rts_crowding_forget(struct rts_actor *actor) {
    if (RTS_UNLIKELY(rts_peek(rts_crowded_slot(actor)) == actor))
        rts_poke(rts_crowded_slot(actor), NULL);
}

// Copies the longest mailbox's figures off the heap, for rts_crowding_read(). One thread only.
void rts_crowding_survey(void);

// Fills in the longest mailbox as of the last survey. Any thread.
void rts_crowding_read(struct rts_stats *stats);
