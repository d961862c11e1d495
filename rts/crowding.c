// Keeps track of the longest mailboxes.
#include "rts/crowding.h"

#include "rts/worker.h"

// An actor that sends to a mailbox this long goes to the back of the queue. That slows a flood
// wherever the receiver has to share a worker with it, and unlike blocking it cannot deadlock.
#define FLOODED_MAILBOX 4096

_Alignas(RTS_CACHE_LINE) struct rts_actor *_Atomic rts_crowded[RTS_CROWDED_SLOTS];

// Written by rts_crowding_survey().
static struct {
    _Atomic uint32_t length;
    _Atomic int64_t actor_id;
    const char *_Atomic class_name;
} longest;

void rts_crowding_enter(struct rts_actor *actor) {
    uint32_t length = rts_mailbox_length(actor);
    struct rts_worker *worker = rts_this_worker;
    if (length >= FLOODED_MAILBOX && worker && worker->running != actor) {
        worker->flooder = worker->running;
        rts_meter_interrupt(&worker->meter);
    }
    struct rts_actor *rival = atomic_load(rts_crowded_slot(actor));
    if (length >= RTS_LONG_MAILBOX && (!rival || rts_mailbox_length(rival) < length))
        atomic_store(rts_crowded_slot(actor), actor);
}

void rts_crowding_survey(void) {
    struct rts_actor *found = NULL;
    uint32_t found_length = 0;
    for (int i = 0; i < RTS_CROWDED_SLOTS; i++) {
        struct rts_actor *actor = atomic_load(&rts_crowded[i]);
        uint32_t length = actor ? rts_mailbox_length(actor) : 0;
        if (length >= RTS_LONG_MAILBOX && length > found_length) {
            found = actor;
            found_length = length;
        }
    }
    rts_poke(&longest.actor_id, found ? found->id : 0);
    rts_poke(&longest.class_name, found ? found->type->name : NULL);
    rts_poke(&longest.length, found_length);
}

void rts_crowding_read(struct rts_stats *stats) {
    stats->longest_mailbox = rts_peek(&longest.length);
    stats->longest_mailbox_actor_id = rts_peek(&longest.actor_id);
    stats->longest_mailbox_class = rts_peek(&longest.class_name);
}
