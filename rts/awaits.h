// Finds out which actors await which, from the heap alone, so that an await records nothing.
#pragma once

#include <stddef.h>

#include "acton_rts.h"

// Copied from an actor, which may be gone by the time that it is printed.
struct rts_identity {
    const char *class_name; // NULL for no actor.
    int64_t id;
};

struct rts_await {
    struct rts_identity waiter;
    struct rts_identity awaited; // No actor if the message has not been delivered.
    const void *waiter_address, *awaited_address;
    struct rts_await *next; // What the awaited actor awaits in its turn, or NULL.
    const struct rts_await *reached_from;
    bool starts_cycle; // True for one member of each.
    bool in_cycle;
};

struct rts_awaits {
    struct rts_await *items; // NULL if there are none, or there was no memory for them.
    size_t count;
};

// `actor` may be NULL.
struct rts_identity rts_identify(const struct rts_actor *actor);

// While the world is stopped. Takes no lock.
struct rts_awaits rts_awaits_find(void);

// Fills in `next` and marks the cycles.
void rts_awaits_link(struct rts_awaits awaits);

void rts_awaits_free(struct rts_awaits awaits);
