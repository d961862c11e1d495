// A work-stealing deque of actors, after Chase and Lev, "Dynamic Circular Work-Stealing Deque".
// The owner pushes and pops at the bottom; any thread takes from the top. Departures from the
// paper: the collector frees outgrown rings, and slots are cleared so that they keep no actor
// alive.
#pragma once

#include "acton_rts.h"
#include "rts/base.h"

struct rts_ring {
    int64_t capacity; // A power of two.
    struct rts_actor *_Atomic slots[];
};

// Must be in scanned memory.
struct rts_deque {
    _Atomic int64_t top; // Advanced by whoever takes the oldest actor.

    // Written by the owner.
    _Atomic int64_t bottom;
    struct rts_ring *_Atomic ring;
    int64_t tidied; // The slots of all lower positions have been cleared.
};

void rts_deque_init(struct rts_deque *deque);

// Owner: clears the slots that thieves have emptied, and gives up a large ring that is empty.
void rts_deque_tidy(struct rts_deque *deque);

// Private: doubles the ring.
struct rts_ring *rts_deque_grow(struct rts_deque *deque);

static inline struct rts_actor *_Atomic *rts_ring_slot(struct rts_ring *ring, int64_t position) {
    return &ring->slots[position & (ring->capacity - 1)];
}

// Any thread; out of date as soon as it returns.
static inline int64_t rts_deque_length(struct rts_deque *deque) {
    int64_t top = rts_peek(&deque->top);
    int64_t length = rts_peek(&deque->bottom) - top;
    return length > 0 ? length : 0;
}

// Owner.
static inline void rts_deque_push(struct rts_deque *deque, struct rts_actor *actor) {
    int64_t bottom = rts_peek(&deque->bottom);
    struct rts_ring *ring = rts_peek(&deque->ring);
    // Pairs with a thief's advance of `top`: it has read the slot that we are about to reuse.
    int64_t top = atomic_load_explicit(&deque->top, memory_order_acquire);
    if (RTS_UNLIKELY(bottom - top == ring->capacity))
        ring = rts_deque_grow(deque);
    rts_poke(rts_ring_slot(ring, bottom), actor);
    gc_record_store(rts_ring_slot(ring, bottom), (uintptr_t)actor);
    // Pairs with the load of `bottom` in rts_deque_take_oldest().
    atomic_store_explicit(&deque->bottom, bottom + 1, memory_order_release);
}

// Owner: the newest actor, or NULL.
static inline struct rts_actor *rts_deque_pop_newest(struct rts_deque *deque) {
    if (!rts_deque_length(deque))
        return NULL;
    // Sequentially consistent with rts_deque_take_oldest(): a thief sees the lower bottom, or we
    // see its higher top.
    int64_t newest = rts_peek(&deque->bottom) - 1;
    atomic_store(&deque->bottom, newest);
    int64_t top = atomic_load(&deque->top);
    if (top >= newest) {
        // The last actor goes to whoever advances the top.
        bool won = top == newest && atomic_compare_exchange_strong(&deque->top, &top, top + 1);
        atomic_store_explicit(&deque->bottom, newest + 1, memory_order_release);
        if (!won)
            return NULL;
    }
    struct rts_actor *_Atomic *slot = rts_ring_slot(rts_peek(&deque->ring), newest);
    struct rts_actor *actor = rts_peek(slot);
    rts_poke(slot, NULL);
    return actor;
}

// Any thread: the oldest actor, or NULL.
static inline struct rts_actor *rts_deque_take_oldest(struct rts_deque *deque) {
    int64_t top = atomic_load(&deque->top);
    while (top < atomic_load(&deque->bottom)) {
        struct rts_actor *actor = rts_peek(rts_ring_slot(atomic_load(&deque->ring), top));
        if (!actor) // The ring has just been replaced, or the actor taken.
            top = atomic_load(&deque->top);
        else if (atomic_compare_exchange_strong(&deque->top, &top, top + 1))
            return actor;
    }
    return NULL;
}
