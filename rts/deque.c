// The deque's rare operations.
#include "rts/deque.h"

// Growing is cheap, and with so small a start every test goes through it and through wrap-around.
#define FIRST_CAPACITY 2
#define LARGEST_IDLE_CAPACITY 1024

static struct rts_ring *new_ring(int64_t capacity) {
    struct rts_ring *ring = gc_alloc_exact(sizeof *ring + (size_t)capacity * sizeof ring->slots[0]);
    ring->capacity = capacity;
    return ring;
}

void rts_deque_init(struct rts_deque *deque) {
    *deque = (struct rts_deque){.ring = new_ring(FIRST_CAPACITY)};
}

// One stale word on a stack can keep the old ring, which must then not keep its actors.
static void replace_ring(struct rts_deque *deque, struct rts_ring *ring) {
    struct rts_ring *old = atomic_exchange(&deque->ring, ring);
    for (int64_t i = 0; i < old->capacity; i++)
        rts_poke(&old->slots[i], NULL);
}

struct rts_ring *rts_deque_grow(struct rts_deque *deque) {
    struct rts_ring *full = rts_peek(&deque->ring);
    struct rts_ring *ring = new_ring(2 * full->capacity);
    int64_t bottom = rts_peek(&deque->bottom);
    for (int64_t i = atomic_load(&deque->top); i < bottom; i++)
        rts_poke(rts_ring_slot(ring, i), rts_peek(rts_ring_slot(full, i)));
    replace_ring(deque, ring);
    return ring;
}

void rts_deque_tidy(struct rts_deque *deque) {
    struct rts_ring *ring = rts_peek(&deque->ring);
    int64_t top = atomic_load(&deque->top);
    int64_t bottom = rts_peek(&deque->bottom);
    if (top == bottom && ring->capacity > LARGEST_IDLE_CAPACITY) {
        replace_ring(deque, new_ring(LARGEST_IDLE_CAPACITY));
    } else {
        // The slots of still lower positions are in use again.
        int64_t unused = bottom - ring->capacity;
        for (int64_t i = deque->tidied > unused ? deque->tidied : unused; i < top; i++)
            rts_poke(rts_ring_slot(ring, i), NULL);
    }
    deque->tidied = top;
}
