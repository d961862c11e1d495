// Finds the awaits by looking at every place in the heap that could hold an actor.
//
// No collection comes first, because a cycle of awaits is often garbage. So a place may be free or
// half overwritten, and no pointer is followed before the heap's table has vouched for it.
#include "rts/awaits.h"

#include <stdlib.h>

#include "gc/heap.h"
#include "gc/pages.h"
#include "rts/future.h"
#include "rts/language.h"
#include "rts/turn.h"

static bool starts_object(const void *address, size_t least_bytes) {
    size_t offset = (uintptr_t)address - (uintptr_t)gc_heap.base;
    struct gc_object object;
    return offset < gc_heap.blocks * GC_BLOCK_BYTES &&
           gc_heap_find(gc_heap.table, offset, &object) && object.offset == offset &&
           object.bytes >= least_bytes && (object.block.flags & GC_BLOCK_POINTERS);
}

static bool is_message(const struct rts_message *message) {
    return starts_object(message, sizeof *message) && message->type == rts_language.message_class;
}

// Nothing else has a current message that points back to it.
static bool is_busy_actor(const struct rts_actor *actor) {
    return starts_object(actor, sizeof *actor) && actor->type && is_message(actor->queue) &&
           actor->queue->to == actor;
}

static struct rts_message *awaited_by(const struct rts_actor *actor) {
    if (actor->phase != PHASE_AWAITING || !is_busy_actor(actor) || !is_message(actor->argument))
        return NULL;
    struct rts_message *future = actor->argument;
    uintptr_t state = rts_peek(&future->future);
    return state == RTS_FUTURE_RESULT || state == RTS_FUTURE_EXCEPTION ? NULL : future;
}

struct rts_identity rts_identify(const struct rts_actor *actor) {
    return actor ? (struct rts_identity){actor->type->name, actor->id} : (struct rts_identity){0};
}

// Counts the awaits, and stores them in order of address unless `items` is NULL.
static size_t walk(struct rts_await *items) {
    size_t count = 0;
    for (size_t number = 0; number < gc_heap.blocks; number++) {
        struct gc_block block = gc_heap_block(number);
        size_t bytes = gc_block_object_bytes(block);
        if (!gc_block_is_head(block) || !(block.flags & GC_BLOCK_POINTERS) ||
            bytes < sizeof(struct rts_actor))
            continue;
        for (size_t at = 0; at + bytes <= gc_max(bytes, GC_BLOCK_BYTES); at += bytes) {
            const struct rts_actor *actor = (const void *)(gc_heap_address(number) + at);
            const struct rts_message *future = awaited_by(actor);
            if (future && items)
                items[count] = (struct rts_await){
                    .waiter = rts_identify(actor),
                    .awaited = rts_identify(is_busy_actor(future->to) ? future->to : NULL),
                    .waiter_address = actor,
                    .awaited_address = future->to,
                };
            count += future != NULL;
        }
    }
    return count;
}

struct rts_awaits rts_awaits_find(void) {
    struct rts_awaits awaits = {.count = walk(NULL)};
    if (awaits.count && (awaits.items = gc_pages_map(awaits.count * sizeof *awaits.items)))
        walk(awaits.items);
    return awaits;
}

static int compare_with_waiter(const void *address, const void *item) {
    const void *waiter = ((const struct rts_await *)item)->waiter_address;
    return ((uintptr_t)address > (uintptr_t)waiter) - ((uintptr_t)address < (uintptr_t)waiter);
}

void rts_awaits_link(struct rts_awaits awaits) {
    for (size_t i = 0; i < awaits.count; i++) {
        struct rts_await *first = &awaits.items[i], *item = first;
        for (; item && !item->reached_from; item = item->next) {
            item->reached_from = first;
            item->next = bsearch(item->awaited_address, awaits.items, awaits.count, sizeof *item,
                                 compare_with_waiter);
        }
        if (!item || item->reached_from != first)
            continue;
        for (item->starts_cycle = true; item && !item->in_cycle; item = item->next)
            item->in_cycle = true;
    }
}

void rts_awaits_free(struct rts_awaits awaits) {
    if (awaits.items)
        gc_pages_unmap(awaits.items, awaits.count * sizeof *awaits.items);
}
