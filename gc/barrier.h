// The write barrier, for a language whose compiler emits one (RTS_CFG_WRITE_BARRIER). Otherwise,
// and in ordinary mode, each of these is a plain store or nothing. gc/cards.c has the protocol.
//
// Every store of a heap pointer into a heap object needs it, unless the object is uncollectable,
// comes from gc_alloc_rescanned(), or has been in a local variable ever since its allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acton_rts_config.h"

#define GC_CARD_BYTES 512

// wbar.zig in the Acton layer mirrors this layout.
struct gc_barrier {
    // Written once, before the first allocation. `heap_bytes` is 0 while the barrier is inactive.
    uintptr_t heap_bytes;
    uintptr_t heap_base;
    // A byte for each card of the heap. Replaced by the collector while the world is stopped.
    volatile uint8_t *volatile cards;
};
extern struct gc_barrier gc_barrier;

static inline __attribute__((always_inline)) bool gc_barrier_is_active(void) {
    return RTS_CFG_WRITE_BARRIER && __builtin_expect(gc_barrier.heap_bytes != 0, 0);
}

// Follows the store of `value` into `slot`, which may lie outside the heap.
static inline __attribute__((always_inline)) void gc_record_store(const volatile void *slot,
                                                                  uintptr_t value) {
    if (!gc_barrier_is_active())
        return;
    // Keeps the store ahead of the load of `cards`.
    __asm__ volatile("" : : "m"(*(const volatile uintptr_t *)slot));
    uintptr_t offset = (uintptr_t)slot - gc_barrier.heap_base;
    if (offset < gc_barrier.heap_bytes) {
        volatile uint8_t *card = &gc_barrier.cards[offset / GC_CARD_BYTES];
        if (!*card) // Reading first keeps the cache line shared.
            *card = 1;
    }
    // A stop between the store and the card finds both in the thread's registers.
    __asm__ volatile("" : : "r"(slot), "r"(value));
}

// `target = value`, with the barrier. Evaluates each operand once, `value` first.
#define GC_STORE(target, value)                                                                    \
    do {                                                                                           \
        __typeof__(target) gc_value_ = (value);                                                    \
        __typeof__(target) *gc_slot_ = &(target);                                                  \
        *gc_slot_ = gc_value_;                                                                     \
        gc_record_store(gc_slot_, (uintptr_t)gc_value_);                                           \
    } while (0)

// Private: gc_record_range() while the barrier is active.
void gc_dirty_cards(const void *start, size_t bytes);

// Precedes stores without a barrier into a range of one object. The caller must keep a pointer into
// the object in a local variable until they are done.
static inline __attribute__((always_inline)) void gc_record_range(const void *start, size_t bytes) {
    if (gc_barrier_is_active())
        gc_dirty_cards(start, bytes);
}
