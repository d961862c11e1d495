// Orders timers by deadline, and equal deadlines by arrival, in constant time per timer.
//
// This is a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990) of intrusive lists, which is also
// a hierarchical timing wheel that never ticks. A timer sits at the level of the highest digit in
// which its deadline differs from `floor_ns`, and sinks when the floor reaches its slot. Equal
// deadlines always share a slot, which keeps their order.
#pragma once

#include "rts/message.h"

#define RTS_TIMER_DIGIT_BITS 6
#define RTS_TIMER_SLOTS (1 << RTS_TIMER_DIGIT_BITS)
#define RTS_TIMER_LEVELS ((64 + RTS_TIMER_DIGIT_BITS - 1) / RTS_TIMER_DIGIT_BITS)

struct rts_timer_slot {
    struct rts_message_list timers;
    uint64_t earliest_ns;
    uint64_t latest_ns;
};

// Zeroed is empty. Must be in scanned memory.
struct rts_timer_heap {
    uint64_t floor_ns; // The deadline that was last taken; 0 when the heap is empty.
    uint64_t occupied[RTS_TIMER_LEVELS];
    struct rts_timer_slot slots[RTS_TIMER_LEVELS][RTS_TIMER_SLOTS];
};

// The deadline is the message's baseline. One below the floor counts as the floor.
void rts_timer_heap_add(struct rts_timer_heap *heap, struct rts_message *timer);

// GC_NEVER if the heap is empty.
uint64_t rts_timer_heap_earliest(struct rts_timer_heap *heap);

// Takes the list of all timers with the earliest deadline, if that is not after `now_ns`.
struct rts_message *rts_timer_heap_take(struct rts_timer_heap *heap, uint64_t now_ns);
